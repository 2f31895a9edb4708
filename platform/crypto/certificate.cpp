#include "platform/crypto/certificate.hpp"

#include <arpa/inet.h>
#include <mbedtls/oid.h>
#include <mbedtls/pem.h>
#include <mbedtls/x509_crt.h>

#include "platform/bytes.hpp"
#include "platform/crypto/mbedtls_calls.hpp"

namespace redtag {
namespace {

using Chain = mbedtls::Owned<mbedtls_x509_crt, mbedtls_x509_crt_init, mbedtls_x509_crt_free>;
using Draft =
    mbedtls::Owned<mbedtls_x509write_cert, mbedtls_x509write_crt_init, mbedtls_x509write_crt_free>;
using Serial = mbedtls::Owned<mbedtls_mpi, mbedtls_mpi_init, mbedtls_mpi_free>;
using Use = CertificateRequest::Use;

void check_draft(int result) { mbedtls::check(result, "cannot make a certificate"); }

// Through the calendar and not time_t, which ends in 2038 on 32-bit ARM.
Time time_of(const mbedtls_x509_time& time) {
  namespace chrono = std::chrono;
  return chrono::sys_days(chrono::year(time.year) / time.mon / time.day) +
         chrono::hours(time.hour) + chrono::minutes(time.min) + chrono::seconds(time.sec);
}

// "YYYYMMDDhhmmss"
std::string validity_text(Time time) {
  std::string text = format_time(time);
  std::erase_if(text, [](char c) { return c < '0' || c > '9'; });
  return text.substr(0, 14);
}

std::string distinguished_name(std::string_view common_name) {
  std::string name = "CN=";
  for (const char c : common_name) name += c == ',' ? "\\," : std::string(1, c);
  return name;
}

// mbedTLS 2.28 has no writer for the two extensions that need this.
std::string der(unsigned tag, std::string_view content) {
  std::string element(1, static_cast<char>(tag));
  const unsigned length_bytes = content.size() > 0xFF ? 2 : 1;
  if (content.size() > 0x7F) element += static_cast<char>(0x80U | length_bytes);
  append_big_endian(element, content.size(), length_bytes);
  return element.append(content);
}

std::string general_name(const std::string& host) {
  constexpr unsigned kDnsName = 0x82;
  constexpr unsigned kIpAddress = 0x87;
  std::array<char, 16> address{};
  if (inet_pton(AF_INET, host.c_str(), address.data()) == 1) {
    return der(kIpAddress, {address.data(), 4});
  }
  if (inet_pton(AF_INET6, host.c_str(), address.data()) == 1) {
    return der(kIpAddress, {address.data(), address.size()});
  }
  return der(kDnsName, host);
}

void add_list_extension(Draft& draft, std::string_view oid, std::string_view elements) {
  const std::string list = der(MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE, elements);
  check_draft(mbedtls_x509write_crt_set_extension(&draft, oid.data(), oid.size(), 0,
                                                  as_unsigned(list.data()), list.size()));
}

void add_extensions(Draft& draft, const CertificateRequest& request) {
  const bool authority = request.use == Use::authority;
  check_draft(
      mbedtls_x509write_crt_set_basic_constraints(&draft, authority ? 1 : 0, authority ? 0 : -1));
  check_draft(mbedtls_x509write_crt_set_key_usage(
      &draft, authority ? MBEDTLS_X509_KU_KEY_CERT_SIGN | MBEDTLS_X509_KU_CRL_SIGN
                        : MBEDTLS_X509_KU_DIGITAL_SIGNATURE));
  check_draft(mbedtls_x509write_crt_set_subject_key_identifier(&draft));
  check_draft(mbedtls_x509write_crt_set_authority_key_identifier(&draft));
  if (authority) return;

  const char* purpose =
      request.use == Use::server ? MBEDTLS_OID_SERVER_AUTH : MBEDTLS_OID_CLIENT_AUTH;
  add_list_extension(draft, MBEDTLS_OID_EXTENDED_KEY_USAGE, der(MBEDTLS_ASN1_OID, purpose));
  std::string names;
  for (const std::string& host : request.hosts) names += general_name(host);
  if (!names.empty()) add_list_extension(draft, MBEDTLS_OID_SUBJECT_ALT_NAME, names);
}

int overlook_dates(void* /*state*/, mbedtls_x509_crt* /*link*/, int /*depth*/,
                   std::uint32_t* faults) {
  *faults &= ~std::uint32_t{MBEDTLS_X509_BADCERT_EXPIRED | MBEDTLS_X509_BADCERT_FUTURE};
  return 0;
}

}  // namespace

Certificate Certificate::from_pem(std::string_view pem) {
  const auto chain = std::make_shared<Chain>();
  const int result = mbedtls::parse_pem(pem, [&](const unsigned char* bytes, std::size_t size) {
    return mbedtls_x509_crt_parse(chain.get(), bytes, size);
  });
  mbedtls::check(result, "not a certificate in PEM", Fault::usage);
  if (result > 0) fail(Fault::usage, "{} of its certificates cannot be read", result);
  return Certificate(chain);
}

Certificate Certificate::from_file(const Path& path) {
  return mbedtls::from_pem_file<Certificate>(path);
}

Certificate Certificate::self_signed(const CertificateRequest& request, const PrivateKey& key) {
  return write(request, key.public_key(), request.common_name, key);
}

Certificate Certificate::issue(const CertificateRequest& request, const PublicKey& subject_key,
                               const PrivateKey& own_key) const {
  if (own_key.public_key() != public_key()) {
    fail(Fault::usage, "the authority's key does not belong to its certificate");
  }
  return write(request, subject_key, common_name(), own_key);
}

Certificate Certificate::write(const CertificateRequest& request, const PublicKey& subject_key,
                               std::string_view issuer, const PrivateKey& issuer_key) {
  Draft draft;
  Serial serial;
  check_draft(mbedtls_mpi_fill_random(&serial, 16, mbedtls::fill_random, nullptr));
  check_draft(mbedtls_x509write_crt_set_serial(&draft, &serial));
  mbedtls_x509write_crt_set_md_alg(&draft, MBEDTLS_MD_SHA256);
  mbedtls_x509write_crt_set_subject_key(&draft, subject_key.context_.get());
  mbedtls_x509write_crt_set_issuer_key(&draft, issuer_key.context_.get());
  check_draft(mbedtls_x509write_crt_set_subject_name(
      &draft, distinguished_name(request.common_name).c_str()));
  check_draft(mbedtls_x509write_crt_set_issuer_name(&draft, distinguished_name(issuer).c_str()));
  check_draft(mbedtls_x509write_crt_set_validity(&draft, validity_text(request.not_before).c_str(),
                                                 validity_text(request.not_after).c_str()));
  add_extensions(draft, request);
  return from_pem(mbedtls::written_text([&](unsigned char* out, std::size_t size) {
    return mbedtls_x509write_crt_pem(&draft, out, size, mbedtls::fill_random, nullptr);
  }));
}

std::string Certificate::pem() const {
  std::string text;
  for (const mbedtls_x509_crt* link = chain_.get(); link != nullptr; link = link->next) {
    text += mbedtls::written_text([&](unsigned char* out, std::size_t size) {
      return mbedtls_pem_write_buffer("-----BEGIN CERTIFICATE-----\n",
                                      "-----END CERTIFICATE-----\n", link->raw.p, link->raw.len,
                                      out, size, &size);
    });
  }
  return text;
}

std::string Certificate::common_name() const {
  const std::string_view oid = MBEDTLS_OID_AT_CN;
  const mbedtls_x509_name* name =
      mbedtls_asn1_find_named_data(&chain_->subject, oid.data(), oid.size());
  return name == nullptr ? "" : std::string(name->val.p, name->val.p + name->val.len);
}

PublicKey Certificate::public_key() const { return PublicKey({chain_, &chain_->pk}); }
Time Certificate::not_before() const { return time_of(chain_->valid_from); }
Time Certificate::not_after() const { return time_of(chain_->valid_to); }

bool Certificate::signed_by(const Certificate& authority) const {
  std::uint32_t faults = 0;
  return mbedtls_x509_crt_verify(chain_.get(), authority.chain_.get(), nullptr, nullptr, &faults,
                                 overlook_dates, nullptr) == 0;
}

std::optional<std::string> expiry_warning(Time end, Time now) {
  if (now + kExpiryNotice < end) return std::nullopt;
  return fmt::format("the certificate {} on {}", now < end ? "expires" : "expired",
                     format_time(end).substr(0, 10));
}

}  // namespace redtag
