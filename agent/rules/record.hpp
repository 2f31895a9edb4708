#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "platform/sha256.hpp"

namespace redtag {

constexpr std::size_t kMaxRecordBytes = std::size_t{1} << 20U;

using PayloadHash = Hash<struct PayloadTag>;

// All that is kept of a record over kMaxRecordBytes.
struct Oversize {
  std::uint64_t length = 0;
  PayloadHash hash;

  static auto fields(auto& self) { return std::tie(self.length, self.hash); }
  bool operator==(const Oversize&) const = default;
};

// One record as its source gave it. It borrows its bytes.
struct Record {
  // Where it starts in its source, from 1.
  std::uint64_t line = 0;
  // The evidence: the source's own bytes, without their framing.
  std::string_view payload{};
  // How `fields` were extracted, such as "csv". Empty when the payload itself is the JSON.
  std::string_view format{};
  // The extracted fields, as a JSON object.
  std::string_view fields{};
  // How the fields were read, such as confidence and boxes, as a JSON object. Empty when none.
  std::string_view reading{};
  // Set, and the payload left empty, when the record is too large to take.
  std::optional<Oversize> oversize{};

  // What the rules judge.
  std::string_view json() const { return format.empty() ? payload : fields; }
};

}  // namespace redtag
