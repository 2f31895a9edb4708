#include "platform/crypto/keys.hpp"

#include <mbedtls/ecdsa.h>
#include <mbedtls/pk.h>

#include "platform/crypto/mbedtls_calls.hpp"

namespace redtag {
namespace {

using KeyContext = mbedtls::Owned<mbedtls_pk_context, mbedtls_pk_init, mbedtls_pk_free>;
using BigNumber = mbedtls::Owned<mbedtls_mpi, mbedtls_mpi_init, mbedtls_mpi_free>;

constexpr std::size_t kScalarBytes = 32;

void require_p256(const mbedtls_pk_context& key) {
  const mbedtls_ecp_keypair* pair = mbedtls_pk_ec(key);
  if (pair != nullptr && pair->grp.id == MBEDTLS_ECP_DP_SECP256R1) return;
  fail(Fault::usage, "the key is {}-bit {}, but redtag signs with ECDSA on P-256 (prime256v1) only",
       mbedtls_pk_get_bitlen(&key), mbedtls_pk_get_name(&key));
}

}  // namespace

PublicKey::PublicKey(std::shared_ptr<mbedtls_pk_context> context) : context_(std::move(context)) {
  require_p256(*context_);
}

PublicKey PublicKey::from_pem(std::string_view pem) {
  const auto key = std::make_shared<KeyContext>();
  const int result = mbedtls::parse_pem(pem, [&](const unsigned char* bytes, std::size_t size) {
    return mbedtls_pk_parse_public_key(key.get(), bytes, size);
  });
  mbedtls::check(result, "not a P-256 public key in PEM", Fault::usage);
  return PublicKey(key);
}

PublicKey PublicKey::from_file(const Path& path) { return mbedtls::from_pem_file<PublicKey>(path); }

std::string PublicKey::pem() const {
  return mbedtls::written_text([&](unsigned char* out, std::size_t size) {
    return mbedtls_pk_write_pubkey_pem(context_.get(), out, size);
  });
}

std::string PublicKey::id() const {
  std::array<char, 128> buffer{};
  const int size =
      mbedtls_pk_write_pubkey_der(context_.get(), as_unsigned(buffer.data()), buffer.size());
  mbedtls::check(size, "cannot write a public key");
  // mbedTLS writes DER from the end of the buffer.
  const Digest digest = sha256({std::string_view(buffer.end() - size, buffer.end())});
  return to_hex({digest.data(), 8});
}

bool PublicKey::verifies(std::string_view message, std::string_view signature) const {
  if (signature.size() != 2 * kScalarBytes) return false;
  const unsigned char* bytes = as_unsigned(signature.data());
  const Digest digest = sha256({message});
  mbedtls_ecp_keypair* pair = mbedtls_pk_ec(*context_);
  BigNumber r;
  BigNumber s;
  return mbedtls_mpi_read_binary(&r, bytes, kScalarBytes) == 0 &&
         mbedtls_mpi_read_binary(&s, bytes + kScalarBytes, kScalarBytes) == 0 &&
         mbedtls_ecdsa_verify(&pair->grp, as_unsigned(digest.data()), digest.size(), &pair->Q, &r,
                              &s) == 0;
}

PrivateKey::PrivateKey(std::shared_ptr<mbedtls_pk_context> context) : context_(std::move(context)) {
  require_p256(*context_);
}

PrivateKey PrivateKey::generate() {
  const auto key = std::make_shared<KeyContext>();
  mbedtls::check(mbedtls_pk_setup(key.get(), mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)),
                 "cannot make a key");
  mbedtls::check(mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(*key),
                                     mbedtls::fill_random, nullptr),
                 "cannot make a key");
  return PrivateKey(key);
}

PrivateKey PrivateKey::from_pem(std::string_view pem) {
  const auto key = std::make_shared<KeyContext>();
  const int result = mbedtls::parse_pem(pem, [&](const unsigned char* bytes, std::size_t size) {
    return mbedtls_pk_parse_key(key.get(), bytes, size, nullptr, 0);
  });
  mbedtls::check(result, "not a P-256 private key in PEM without a password", Fault::usage);
  return PrivateKey(key);
}

PrivateKey PrivateKey::from_file(const Path& path) {
  return mbedtls::from_pem_file<PrivateKey>(path);
}

std::string PrivateKey::pem() const {
  return mbedtls::written_text([&](unsigned char* out, std::size_t size) {
    return mbedtls_pk_write_key_pem(context_.get(), out, size);
  });
}

std::string PrivateKey::sign(std::string_view message) const {
  const Digest digest = sha256({message});
  mbedtls_ecp_keypair* pair = mbedtls_pk_ec(*context_);
  BigNumber r;
  BigNumber s;
  mbedtls::check(
      mbedtls_ecdsa_sign_det_ext(&pair->grp, &r, &s, &pair->d, as_unsigned(digest.data()),
                                 digest.size(), MBEDTLS_MD_SHA256, mbedtls::fill_random, nullptr),
      "cannot sign");
  std::string signature(2 * kScalarBytes, '\0');
  unsigned char* bytes = as_unsigned(signature.data());
  mbedtls::check(mbedtls_mpi_write_binary(&r, bytes, kScalarBytes), "cannot sign");
  mbedtls::check(mbedtls_mpi_write_binary(&s, bytes + kScalarBytes, kScalarBytes), "cannot sign");
  return signature;
}

}  // namespace redtag
