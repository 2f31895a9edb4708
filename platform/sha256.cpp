#include "platform/sha256.hpp"

#include <mbedtls/sha256.h>
#include <sys/random.h>

#include <cerrno>

#include "platform/error.hpp"

namespace redtag {

// The software SHA-256 of mbedTLS cannot fail and owns nothing, so its results go unchecked.

Digest sha256(std::initializer_list<std::string_view> parts) {
  mbedtls_sha256_context context{};
  mbedtls_sha256_starts_ret(&context, 0);
  for (const std::string_view part : parts) {
    mbedtls_sha256_update_ret(&context, as_unsigned(part.data()), part.size());
  }
  Digest digest{};
  mbedtls_sha256_finish_ret(&context, as_unsigned(digest.data()));
  return digest;
}

Sha256::Sha256() : context_(std::make_unique<mbedtls_sha256_context>()) {
  mbedtls_sha256_starts_ret(context_.get(), 0);
}
Sha256::Sha256(Sha256&&) noexcept = default;
Sha256& Sha256::operator=(Sha256&&) noexcept = default;
Sha256::~Sha256() = default;

void Sha256::add(std::string_view bytes) {
  mbedtls_sha256_update_ret(context_.get(), as_unsigned(bytes.data()), bytes.size());
}

Digest Sha256::finish() {
  Digest digest{};
  mbedtls_sha256_finish_ret(context_.get(), as_unsigned(digest.data()));
  return digest;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t filled = 0; filled < count;) {
    const ssize_t got = getrandom(&bytes[filled], count - filled, 0);
    if (got < 0 && errno != EINTR) fail_system("cannot read random bytes", errno);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return bytes;
}

}  // namespace redtag
