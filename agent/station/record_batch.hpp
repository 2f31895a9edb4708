#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "agent/rules/record.hpp"

namespace redtag {

// Records that own their bytes, packed in one string. The CLI hands a batch to a running agent as
// these same bytes.
class RecordBatch {
 public:
  // About as much as one commit takes. More would cost memory and gain no speed.
  static constexpr std::size_t kFullBytes = std::size_t{1} << 20U;

  void add(const Record& record);
  void clear() { bytes_.clear(); }

  bool empty() const { return bytes_.empty(); }
  bool full() const { return bytes_.size() >= kFullBytes; }
  std::string_view bytes() const { return bytes_; }

  // Takes the first record off packed bytes. Throws Fault::malformed.
  static Record take(std::string_view& bytes);

 private:
  std::string bytes_;
};

}  // namespace redtag
