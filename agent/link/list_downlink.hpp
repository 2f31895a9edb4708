#pragma once

#include <deque>
#include <optional>

#include "agent/protocol/parts.hpp"
#include "platform/files.hpp"

namespace redtag {

// Takes the site lists that the hub sends ahead of a rule set.
class ListDownlink {
 public:
  explicit ListDownlink(Path data) : data_(std::move(data)) {}

  // `part` is signed by a trusted key. A repeat gets no receipt, since an answer may take the
  // reading of a whole list.
  std::optional<Receipt> receive(const Part& part);

 private:
  Path data_;
  std::deque<std::uint64_t> rounds_;
};

}  // namespace redtag
