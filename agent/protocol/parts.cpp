#include "agent/protocol/parts.hpp"

#include "platform/bytes.hpp"

namespace redtag {
namespace {

using ContentHash = Hash<struct ContentTag>;

constexpr std::size_t kMaxProblemBytes = 500;

}  // namespace

std::string Part::sign(std::string_view station, const PrivateKey& key) const {
  std::string message = sign_envelope(kType, station, key, [&](JsonWriter& json) {
    json.text("file", ContentHash{file}.hex()).number("size", size).number("offset", offset);
    json.number("round", round).text("body", ContentHash{sha256({bytes})}.hex());
  });
  if (!bytes.empty()) message.append("\n").append(bytes);
  return message;
}

Part Part::from(const Envelope& envelope) {
  const Json& claims = envelope.claims_of(kType);
  const std::string_view body = envelope.body;
  const std::uint64_t size = claims["size"].number(0, kMaxTransferBytes);
  const std::uint64_t offset = claims["offset"].number(0, size);
  if (body.size() > std::min<std::uint64_t>(kMaxPartBytes, size - offset)) {
    fail(Fault::malformed, "a part is larger than {}, or than the rest of its file",
         counted(kMaxPartBytes, "byte"));
  }
  if (sha256({body}) != claims["body"].hash<ContentHash>().digest) {
    fail(Fault::malformed, "a part's bytes are not those that were signed");
  }
  return {claims["file"].hash<ContentHash>().digest, size, offset, claims["round"].number(),
          std::string(body)};
}

std::string Receipt::sign(std::string_view station, const PrivateKey& key) const {
  return sign_envelope(kType, station, key, [&](JsonWriter& json) {
    json.text("file", ContentHash{file}.hex()).number("round", round).number("held", held);
    json.flag("whole", whole).text_if_any("problem", problem);
  });
}

Receipt Receipt::from(const Envelope& envelope) {
  const Json& claims = envelope.claims_of(kType);
  return {.file = claims["file"].hash<ContentHash>().digest,
          .round = claims["round"].number(),
          .held = claims["held"].number(0, kMaxTransferBytes),
          .whole = claims["whole"].flag_or(),
          .problem = shortened(claims["problem"].text_or(), kMaxProblemBytes)};
}

std::string Roll::sign(std::string_view station, const PrivateKey& key) const {
  return sign_envelope(kType, station, key, [&](JsonWriter& json) {
    json.number("round", round).array("pages");
    for (const PageHash& page : pages) json.text({}, page.hex());
    json.end_array();
  });
}

Roll Roll::from(const Envelope& envelope) {
  const Json& claims = envelope.claims_of(kType);
  Roll roll{claims["round"].number()};
  for (const Json& page : claims["pages"].elements()) {
    if (roll.pages.size() == kMaxPages) claims["pages"].reject("has too many pages");
    roll.pages.push_back(page.hash<PageHash>());
  }
  return roll;
}

// Six bytes stay exact in any JSON reader.
std::uint64_t random_round() { return read_big_endian(random_bytes(6)); }

}  // namespace redtag
