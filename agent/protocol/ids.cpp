#include "agent/protocol/ids.hpp"

#include <algorithm>

#include "platform/error.hpp"
#include "platform/json.hpp"
#include "platform/json_writer.hpp"

namespace redtag {

void require_known_format(std::uint64_t version, std::string_view what) {
  if (version <= kFormatVersion) return;
  fail(Fault::newer, "{} has format {}, newer than the format {} that this redtag reads; upgrade",
       what, version, kFormatVersion);
}

void write_position(JsonWriter& json, const Position& position) {
  json.number("sequence", number_of(position.sequence)).text("hash", position.hash.hex());
}

Position read_position(const Json& json) {
  return {Sequence{json["sequence"].number()}, json["hash"].hash<ChainHash>()};
}

QuarantineKey quarantine_key(std::string_view payload, const PageHash& page) {
  return {sha256({payload, page.hex()})};
}

PageHash parse_page_hash(std::string_view hex) {
  const auto page = PageHash::parse(hex);
  if (!page) {
    fail(Fault::usage, "a page hash is 64 hex digits, the SHA-256 of the page image; got \"{}\"",
         shortened(hex, 80));
  }
  return *page;
}

bool is_station_id(std::string_view text) {
  const auto alphanumeric = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  const auto allowed = [&](char c) { return alphanumeric(c) || c == '.' || c == '_' || c == '-'; };
  return !text.empty() && text.size() <= 64 && alphanumeric(text.front()) &&
         std::ranges::all_of(text, allowed);
}

}  // namespace redtag
