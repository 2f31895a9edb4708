#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>

#include "platform/sha256.hpp"

namespace redtag {

// Of stores, blocks, exported files and messages alike. A newer one is refused untouched.
constexpr unsigned kFormatVersion = 1;

// Throws Fault::newer, naming `what`, if `version` is later than ours.
void require_known_format(std::uint64_t version, std::string_view what);

// An event's place in its journal, from 1. Zero is the place before the first event.
enum class Sequence : std::uint64_t {};

constexpr std::uint64_t number_of(Sequence sequence) {
  return static_cast<std::uint64_t>(sequence);
}
constexpr Sequence operator+(Sequence sequence, std::uint64_t events) {
  return Sequence{number_of(sequence) + events};
}
constexpr Sequence operator-(Sequence sequence, std::uint64_t events) {
  return Sequence{number_of(sequence) - events};
}
constexpr std::uint64_t operator-(Sequence later, Sequence earlier) {
  return number_of(later) - number_of(earlier);
}

using ChainHash = Hash<struct ChainTag>;
using PageHash = Hash<struct PageTag>;
using QuarantineKey = Hash<struct QuarantineTag>;

// The end of a block: its last event and its hash. All zeros is the start of a journal.
struct Position {
  Sequence sequence{};
  ChainHash hash{};

  static auto fields(auto& self) { return std::tie(self.sequence, self.hash); }
  bool operator==(const Position&) const = default;
};

class Json;
class JsonWriter;
// As the members `sequence` and `hash`.
void write_position(JsonWriter& json, const Position& position);
Position read_position(const Json& json);

// SHA-256 of the payload and then the page hash as 64 hex digits.
QuarantineKey quarantine_key(std::string_view payload, const PageHash& page);

// Throws Fault::usage unless `hex` is 64 hex digits.
PageHash parse_page_hash(std::string_view hex);

// Station ids stand in topics, file names and certificates, so they are 1 to 64 letters, digits,
// '.', '_' or '-', and start with a letter or digit.
bool is_station_id(std::string_view text);

}  // namespace redtag
