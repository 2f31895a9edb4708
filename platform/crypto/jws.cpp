#include "platform/crypto/jws.hpp"

#include <algorithm>

#include "platform/json.hpp"

namespace redtag {
namespace {

std::string to_base64url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string from_base64url(std::string_view part) {
  std::string text(part);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.append((4 - text.size() % 4) % 4, '=');
  auto bytes = from_base64(text);
  if (!bytes) fail(Fault::malformed, "a part of the signed token is not base64url");
  return std::move(*bytes);
}

}  // namespace

std::string Jws::sign(std::string_view claims, const PrivateKey& key) {
  const std::string signed_part = to_base64url(R"({"alg":"ES256"})") + '.' + to_base64url(claims);
  return signed_part + '.' + to_base64url(key.sign(signed_part));
}

Jws::Jws(std::string_view token) : signed_part_(token.substr(0, token.rfind('.'))) {
  if (std::ranges::count(token, '.') != 2) {
    fail(Fault::malformed, "not a signed token (a compact JWS: header.claims.signature)");
  }
  signature_ = from_base64url(token.substr(signed_part_.size() + 1));
}

std::string Jws::claims() const {
  const std::size_t dot = signed_part_.find('.');
  const Json header = Json::parse(from_base64url(signed_part_.substr(0, dot)));
  if (header["alg"].text() != "ES256") header["alg"].reject("must be ES256");
  if (header["crit"]) header["crit"].reject("names an extension that redtag does not have");
  return from_base64url(signed_part_.substr(dot + 1));
}

}  // namespace redtag
