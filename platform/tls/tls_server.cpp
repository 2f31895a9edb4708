#include "platform/tls/tls_server.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>

#include "platform/error.hpp"

namespace redtag {
namespace {

void check_openssl(bool succeeded, Fault fault, std::string_view complaint) {
  if (succeeded) return;
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) fail(fault, "{}: {}", complaint, std::strerror(ERR_GET_REASON(code)));
  const char* reason = ERR_reason_error_string(code);
  fail(fault, "{}: {}", complaint, reason != nullptr ? reason : "OpenSSL gives no reason");
}

class TlsCipher final : public Cipher {
 public:
  explicit TlsCipher(SSL_CTX* context) : session_(SSL_new(context), SSL_free) {
    check_openssl(session_ != nullptr, Fault::system, "cannot start TLS");
    SSL_set_bio(session_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_accept_state(session_.get());
  }

  std::optional<std::string> open(std::string_view received) override {
    ERR_clear_error();
    std::size_t size = 0;
    BIO_write_ex(SSL_get_rbio(session_.get()), received.data(), received.size(), &size);
    std::string plain;
    std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record{};
    while (SSL_read_ex(session_.get(), record.data(), record.size(), &size) == 1) {
      plain.append(record.data(), size);
    }
    const bool goes_on = SSL_get_error(session_.get(), 0) == SSL_ERROR_WANT_READ;
    return goes_on || !plain.empty() ? std::optional(plain) : std::nullopt;
  }

  std::string seal(std::string_view plain) override {
    std::size_t size = 0;
    // After a failure nothing comes out, and the next `open` ends the connection.
    if (!plain.empty()) SSL_write_ex(session_.get(), plain.data(), plain.size(), &size);
    BIO* output = SSL_get_wbio(session_.get());
    std::string sealed(BIO_ctrl_pending(output), '\0');
    BIO_read_ex(output, sealed.data(), sealed.size(), &size);
    return sealed;
  }

 private:
  std::unique_ptr<SSL, void (*)(SSL*)> session_;
};

}  // namespace

TlsServer::TlsServer(const Path& certificate, const Path& key)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  check_openssl(context != nullptr, Fault::system, "cannot start TLS");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  // A key with a pass phrase must fail, and not wait at a prompt.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  check_openssl(SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) == 1, Fault::usage,
                "cannot use the certificate " + certificate.string());
  check_openssl(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) == 1 &&
                    SSL_CTX_check_private_key(context) == 1,
                Fault::usage, "cannot use the key " + key.string());
}

std::unique_ptr<Cipher> TlsServer::accept() const {
  return std::make_unique<TlsCipher>(context_.get());
}

bool TlsServer::is_for(const std::string& host) const {
  X509* certificate = SSL_CTX_get0_certificate(context_.get());
  // To OpenSSL, a leading dot asks for any name below it.
  return X509_check_ip_asc(certificate, host.c_str(), 0) == 1 ||
         (!host.starts_with('.') &&
          X509_check_host(certificate, host.data(), host.size(), 0, nullptr) == 1);
}

}  // namespace redtag
