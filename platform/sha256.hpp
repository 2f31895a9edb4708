#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "platform/text.hpp"

struct mbedtls_sha256_context;

namespace redtag {

using Digest = std::array<char, 32>;

// The SHA-256 of the parts, one after another.
Digest sha256(std::initializer_list<std::string_view> parts);

// For input that does not fit in memory.
class Sha256 {
 public:
  Sha256();
  Sha256(Sha256&&) noexcept;
  Sha256& operator=(Sha256&&) noexcept;
  ~Sha256();

  void add(std::string_view bytes);
  Digest finish();

 private:
  std::unique_ptr<mbedtls_sha256_context> context_;
};

// A digest with a meaning: hashes with different tags do not mix. All zeros stands for none.
template <typename Tag>
struct Hash {
  Digest digest{};

  // Exactly 64 hex digits, in either case.
  static std::optional<Hash> parse(std::string_view hex) {
    const auto bytes = from_hex(hex);
    if (!bytes || bytes->size() != Digest{}.size()) return std::nullopt;
    Hash hash;
    std::copy(bytes->begin(), bytes->end(), hash.digest.begin());
    return hash;
  }

  std::string_view bytes() const { return {digest.data(), digest.size()}; }
  std::string hex() const { return to_hex(bytes()); }
  bool empty() const { return *this == Hash{}; }

  bool operator==(const Hash& other) const {
    return std::memcmp(digest.data(), other.digest.data(), sizeof digest) == 0;
  }
  std::strong_ordering operator<=>(const Hash& other) const { return bytes() <=> other.bytes(); }
};

// Bytes from the kernel's generator, fit for ids and keys.
std::string random_bytes(std::size_t count);

}  // namespace redtag
