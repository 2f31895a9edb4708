#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "agent/protocol/block.hpp"
#include "platform/crypto/keys.hpp"
#include "platform/json.hpp"
#include "platform/json_writer.hpp"

// What all messages share (docs/protocol.md): a compact JWS whose claims carry `v`, `type` and
// `station`, and after it, for some, a line end and a binary body.
namespace redtag {

// The largest token, which is a command that holds a rule set, and the largest message with a body.
constexpr std::size_t kMaxTokenBytes = std::size_t{3} << 20U;
constexpr std::size_t kMaxMessageBytes = kMaxBlockBytes + (std::size_t{1} << 20U);

// The SHA-256 of a token's "header.claims".
using MessageHash = Hash<struct MessageTag>;
MessageHash message_hash(std::string_view token);

// A token with the common claims and those that `add_claims` writes.
std::string sign_envelope(std::string_view type, std::string_view station, const PrivateKey& key,
                          const std::function<void(JsonWriter&)>& add_claims);

// A message whose signature has been checked. It borrows the message's bytes.
struct Envelope {
  std::string_view token;
  std::string_view body;
  Json claims;
  // Which of the keys signed it.
  std::size_t signer = 0;

  // Throws Fault::refused if none of `keys` signed it or it names another station, and otherwise
  // Fault::malformed or Fault::newer. Nothing is parsed before the signature is checked.
  static Envelope open(std::string_view message, std::string_view station,
                       std::span<const PublicKey> keys);
  static Envelope open(std::string_view message, std::string_view station, const PublicKey& key) {
    return open(message, station, {&key, 1});
  }
  // For a token that was checked before it was stored, such as a command in the journal.
  static Envelope reopen(std::string_view message);

  // The claims, or Fault::malformed if the message is of another type.
  const Json& claims_of(std::string_view type) const;
};

}  // namespace redtag
