#pragma once

#include <mbedtls/error.h>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "platform/error.hpp"
#include "platform/files.hpp"
#include "platform/sha256.hpp"

// What this folder's sources share. Not for use outside it.
namespace redtag::mbedtls {

// Owns one of the library's structs.
template <typename T, void (*Init)(T*), void (*Free)(T*)>
struct Owned : T {
  Owned() : T{} { Init(this); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Free(this); }
};

inline void check(int result, std::string_view complaint, Fault fault = Fault::system) {
  if (result >= 0) return;
  std::array<char, 200> reason{};
  mbedtls_strerror(result, reason.data(), reason.size());
  fail(fault, "{} ({})", complaint, reason.data());
}

inline int fill_random(void* /*state*/, unsigned char* out, std::size_t size) {
  random_bytes(size).copy(reinterpret_cast<char*>(out), size);
  return 0;
}

// The text that `write(buffer, size)` leaves in the buffer.
template <typename Write>
std::string written_text(Write write) {
  std::array<char, 8192> text{};
  check(write(as_unsigned(text.data()), text.size()), "cannot write PEM");
  return text.data();
}

// Calls `parse(bytes, size)` as the PEM parsers want it: with a final NUL that is counted.
template <typename Parse>
int parse_pem(std::string_view pem, Parse parse) {
  const std::string terminated(pem);
  return parse(as_unsigned(terminated.c_str()), terminated.size() + 1);
}

template <typename Parsed>
Parsed from_pem_file(const Path& path) {
  const std::string pem = read_file(path, std::size_t{1} << 20U);
  return in_context(path.string(), [&] { return Parsed::from_pem(pem); });
}

}  // namespace redtag::mbedtls
