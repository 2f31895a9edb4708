#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "agent/protocol/envelope.hpp"
#include "agent/protocol/ids.hpp"

// The messages that carry a file: a page image to the hub, or a site list to a station
// (docs/protocol.md). `sign` gives the bytes to publish; `from` throws Fault::malformed.
namespace redtag {

// The largest site list fits.
constexpr std::uint64_t kMaxTransferBytes = std::uint64_t{256} << 20U;
constexpr std::size_t kMaxPartBytes = std::size_t{256} * 1024;

// Some bytes of a file. With none, it only asks how much the receiver holds.
struct Part {
  static constexpr std::string_view kType = "part";

  // The SHA-256 and size of the whole file.
  Digest file{};
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
  // Random, and echoed by the receipt, so that an old one is never taken for today's.
  std::uint64_t round = 0;
  std::string bytes{};

  std::string sign(std::string_view station, const PrivateKey& key) const;
  static Part from(const Envelope& envelope);

  bool operator==(const Part&) const = default;
};

// The answer to a part.
struct Receipt {
  static constexpr std::string_view kType = "receipt";

  Digest file{};
  std::uint64_t round = 0;
  // Where the next part must begin.
  std::uint64_t held = 0;
  // The receiver has all of the file on its disk, and has checked its hash.
  bool whole = false;
  // Why it does not take the file, if it does not.
  std::string problem{};

  std::string sign(std::string_view station, const PrivateKey& key) const;
  static Receipt from(const Envelope& envelope);

  bool operator==(const Receipt&) const = default;
};

// From a station, acked pages that it still holds. In the hub's answer, those that the hub lacks.
struct Roll {
  static constexpr std::string_view kType = "roll";
  static constexpr std::size_t kMaxPages = 64;

  std::uint64_t round = 0;
  std::vector<PageHash> pages{};

  std::string sign(std::string_view station, const PrivateKey& key) const;
  static Roll from(const Envelope& envelope);

  bool operator==(const Roll&) const = default;
};

template <typename Message>
bool is_a(const Envelope& envelope) {
  return envelope.claims["type"].text_or() == Message::kType;
}

std::uint64_t random_round();

}  // namespace redtag
