#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "agent/protocol/envelope.hpp"

// The messages of sync (docs/protocol.md). `sign` gives the bytes to publish; `from` throws
// Fault::malformed.
namespace redtag {

// A block with its hash, which is too dear to compute twice.
struct HashedBlock {
  Block block;
  Position end;
};

// From a station, on `journal`: a run of blocks. The signed end hash covers them through the chain.
struct Batch {
  std::string origin{};
  std::string journal{};
  // The station raises it whenever it starts over, and acks echo it.
  std::uint64_t round = 0;
  Position end{};
  // The station holds nothing before the first block.
  bool anchor = false;

  // Without blocks, the signed head alone, as an exported file carries it.
  std::string sign(std::string_view station, const PrivateKey& key,
                   std::string_view blocks = {}) const;
  static Batch from(const Envelope& envelope);

  // The blocks in `body`, of which there must be some, chained one to the next and to `end`.
  std::vector<HashedBlock> blocks_in(std::string_view body) const;
};

// From the hub, on `ack` or in a file. A station believes it only if `held` is on its own chain.
struct Ack {
  // The hub has committed this chain up to here, whole from its start or from a recorded gap.
  Position held{};
  std::uint64_t round = 0;
  // The hub lacks what the station took it to have. `held` is then its newest tip of that origin,
  // or zero.
  bool rewind = false;
  // A journal in which two different blocks follow one. A station that writes it starts a new one.
  std::string forked{};
  // The last block of a gap before `held`. A station that has it after all sends everything again.
  Position lacks{};

  std::string sign(std::string_view station, const PrivateKey& key) const;
  static Ack from(const Envelope& envelope);

  bool operator==(const Ack&) const = default;
};

// From a station, retained on `status`. With `online` false it is a last will, and has only a
// session.
struct Status {
  static constexpr std::size_t kMaxOpen = 32;
  static constexpr std::size_t kKeyDigits = 16;

  // Random for each connection; `beat` rises within it.
  std::string session{};
  std::uint64_t beat = 0;
  bool online = true;
  std::uint64_t heartbeat_seconds = 30;
  std::string origin{};
  std::string journal{};
  Position head{};
  Position acked{};
  std::uint64_t last_command = 0;
  // PublicKey::id of the newest command key that it trusts.
  std::string command_key{};
  // What `redtag status --json` prints.
  std::string report = "{}";
  // How the keys of some of its open entries start.
  std::vector<std::string> open{};

  std::string sign(std::string_view station, const PrivateKey& key) const;
  static Status from(const Envelope& envelope);

  bool operator==(const Status&) const = default;
};

}  // namespace redtag
