#pragma once

#include <cstdint>
#include <string_view>

#include "agent/formats/framing.hpp"
#include "agent/formats/json_scanner.hpp"
#include "agent/formats/payload_buffer.hpp"
#include "agent/formats/splitter.hpp"

namespace redtag {

// Cuts JSON that is already known to parse into its top-level values, or into the elements of its
// top-level arrays.
class ValueCutter final : public Splitter {
 public:
  enum class Arrays { are_records, hold_records };

  explicit ValueCutter(Arrays arrays, std::uint64_t first_line = 1)
      : arrays_(arrays), lines_(first_line) {}

  void feed(std::string_view chunk, const RecordSink& sink) override;
  void finish(const RecordSink& sink) override;

 private:
  std::size_t skip_to_value(std::string_view bytes);
  std::size_t take_value(std::string_view bytes, const RecordSink& sink);

  Arrays arrays_;
  LineCounter lines_;
  JsonScanner scanner_;
  PayloadBuffer value_;
  std::uint64_t value_line_ = 0;
  bool in_array_ = false;
  bool in_value_ = false;
};

}  // namespace redtag
