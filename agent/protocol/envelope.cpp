#include "agent/protocol/envelope.hpp"

#include <algorithm>

#include "platform/crypto/jws.hpp"

namespace redtag {
namespace {

// Tools that publish a file leave its line end on the token.
std::string_view take_token(std::string_view& message) {
  const std::string_view token = trimmed(take_line(message));
  if (token.size() > kMaxTokenBytes) {
    fail(Fault::refused, "a signed token is larger than {}", counted(kMaxTokenBytes, "byte"));
  }
  return token;
}

}  // namespace

MessageHash message_hash(std::string_view token) { return {sha256({Jws(token).signed_part()})}; }

std::string sign_envelope(std::string_view type, std::string_view station, const PrivateKey& key,
                          const std::function<void(JsonWriter&)>& add_claims) {
  const std::string claims = json_object([&](JsonWriter& json) {
    add_claims(json.number("v", kFormatVersion).text("type", type).text("station", station));
  });
  return Jws::sign(claims, key);
}

Envelope Envelope::open(std::string_view message, std::string_view station,
                        std::span<const PublicKey> keys) {
  std::string_view rest = message;
  const Jws jws(take_token(rest));
  const auto signer =
      std::ranges::find_if(keys, [&](const PublicKey& key) { return jws.signed_by(key); });
  if (signer == keys.end()) fail(Fault::refused, "the message is not signed by a trusted key");

  Envelope envelope = reopen(message);
  envelope.signer = static_cast<std::size_t>(signer - keys.begin());
  if (const std::string named = envelope.claims["station"].text(); named != station) {
    fail(Fault::refused, "the message is for station {}, not {}", shortened(named, 80), station);
  }
  return envelope;
}

Envelope Envelope::reopen(std::string_view message) {
  const std::string_view token = take_token(message);
  Json claims = Json::parse(Jws(token).claims());
  require_known_format(claims["v"].number_or(1, 1), "the message");
  return {token, message, std::move(claims)};
}

const Json& Envelope::claims_of(std::string_view type) const {
  // Only a command, which other programs write, may leave its type out.
  if (claims["type"].text_or("command") != type) {
    claims["type"].reject(fmt::format("must be \"{}\"", type));
  }
  return claims;
}

}  // namespace redtag
