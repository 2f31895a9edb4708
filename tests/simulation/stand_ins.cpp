#include "tests/simulation/stand_ins.hpp"

#include <mbedtls/ecdsa.h>
#include <sys/random.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <random>

namespace redtag::simulation {
namespace {

using Scalar = std::array<unsigned char, 32>;

struct Installed {
  std::mt19937_64 random;
  bool real_signatures;
};
std::optional<Installed> installed;

Scalar scalar_of(const mbedtls_mpi& number) {
  Scalar bytes{};
  mbedtls_mpi_write_binary(&number, bytes.data(), bytes.size());
  return bytes;
}

const Scalar& public_part_of(mbedtls_ecp_group* curve, const mbedtls_mpi* secret) {
  static std::map<Scalar, Scalar> known;
  const auto [place, is_new] = known.try_emplace(scalar_of(*secret));
  if (is_new) {
    mbedtls_ecp_point point;
    mbedtls_ecp_point_init(&point);
    mbedtls_ecp_mul(curve, &point, secret, &curve->G, nullptr, nullptr);
    place->second = scalar_of(point.X);
    mbedtls_ecp_point_free(&point);
  }
  return place->second;
}

bool signs_cheaply() { return installed && !installed->real_signatures; }

}  // namespace

StandIns::StandIns(std::uint64_t seed, bool real_signatures) {
  installed = {std::mt19937_64(~seed), real_signatures};
}

StandIns::~StandIns() { installed.reset(); }

// The linker's --wrap sends the product's calls of f to __wrap_f, and ours of __real_f to f.
extern "C" {

decltype(getrandom) __real_getrandom;
decltype(statvfs) __real_statvfs64;
decltype(mbedtls_ecdsa_sign_det_ext) __real_mbedtls_ecdsa_sign_det_ext;
decltype(mbedtls_ecdsa_verify) __real_mbedtls_ecdsa_verify;

ssize_t __wrap_getrandom(void* bytes, std::size_t size, unsigned flags) {
  if (!installed) return __real_getrandom(bytes, size, flags);
  std::generate_n(static_cast<char*>(bytes), size,
                  [] { return static_cast<char>(installed->random()); });
  return static_cast<ssize_t>(size);
}

int __wrap_statvfs64(const char* path, struct statvfs* disk) {
  const int result = __real_statvfs64(path, disk);
  if (installed) {
    disk->f_frsize = 4096;
    disk->f_blocks = disk->f_bfree = disk->f_bavail = 1U << 20U;
  }
  return result;
}

int __wrap_mbedtls_ecdsa_sign_det_ext(mbedtls_ecp_group* curve, mbedtls_mpi* r, mbedtls_mpi* s,
                                      const mbedtls_mpi* secret, const unsigned char* hash,
                                      std::size_t size, mbedtls_md_type_t algorithm,
                                      int (*blind)(void*, unsigned char*, std::size_t),
                                      void* state) {
  if (!signs_cheaply()) {
    return __real_mbedtls_ecdsa_sign_det_ext(curve, r, s, secret, hash, size, algorithm, blind,
                                             state);
  }
  const Scalar& signer = public_part_of(curve, secret);
  const int result = mbedtls_mpi_read_binary(r, signer.data(), signer.size());
  return result != 0 ? result : mbedtls_mpi_read_binary(s, hash, size);
}

int __wrap_mbedtls_ecdsa_verify(mbedtls_ecp_group* curve, const unsigned char* hash,
                                std::size_t size, const mbedtls_ecp_point* key,
                                const mbedtls_mpi* r, const mbedtls_mpi* s) {
  const Scalar signed_hash = scalar_of(*s);
  if (signs_cheaply() && std::equal(hash, hash + size, signed_hash.begin(), signed_hash.end())) {
    return mbedtls_mpi_cmp_mpi(r, &key->X) == 0 ? 0 : MBEDTLS_ERR_ECP_VERIFY_FAILED;
  }
  return __real_mbedtls_ecdsa_verify(curve, hash, size, key, r, s);
}

}  // extern "C"

}  // namespace redtag::simulation
