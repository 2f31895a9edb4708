#include "platform/mqtt/diagnosis.hpp"

#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "platform/clock.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kAnswerTime{3000};
constexpr Milliseconds kObjectionTime{1000};
constexpr int kStopCheckMs = 50;

template <typename Type>
using Owned = std::unique_ptr<Type, void (*)(Type*)>;

// The oldest error is the cause; the later ones only pass it on.
std::string openssl_complaint() {
  const unsigned long code = ERR_peek_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* text = ERR_reason_error_string(code);
  return text != nullptr ? text : "the connection was closed";
}

std::string by_this_clock() {
  return "by this clock, which says " + format_time(system_clock().now());
}

// Each step throws what it finds wrong.
class Probe {
 public:
  Probe(const MqttOptions& options, const BrokerUrl& broker, std::stop_token stop)
      : options_(options), broker_(broker), stop_(std::move(stop)) {}

  void run() {
    ERR_clear_error();
    if (broker_.tls) load_files();
    connect_socket();
    if (broker_.tls) shake_hands();
  }

 private:
  void load_files() {
    context_.reset(SSL_CTX_new(TLS_client_method()));
    SSL_CTX* context = context_.get();
    const auto check = [](int result, std::string_view what, const Path& path) {
      if (result != 1) {
        fail(Fault::usage, "cannot use {} {}: {}", what, path.native(), openssl_complaint());
      }
    };
    if (context == nullptr) fail(Fault::system, "cannot start TLS: {}", openssl_complaint());
    SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
    check(SSL_CTX_load_verify_file(context, options_.ca.c_str()), "the authority", options_.ca);
    check(SSL_CTX_use_certificate_chain_file(context, options_.certificate.c_str()),
          "our certificate", options_.certificate);
    check(SSL_CTX_use_PrivateKey_file(context, options_.key.c_str(), SSL_FILETYPE_PEM), "our key",
          options_.key);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  }

  bool wait_for(short event, Milliseconds limit) const {
    const Milliseconds deadline = system_clock().uptime() + limit;
    pollfd socket{socket_.descriptor(), event, 0};
    while (!stop_.stop_requested() && system_clock().uptime() < deadline) {
      if (poll(&socket, 1, kStopCheckMs) > 0) return true;
    }
    return false;
  }

  [[noreturn]] void unreachable(std::string_view why) const {
    fail(Fault::system, "the broker at {} is unreachable: {}", broker_.address(), why);
  }

  void connect_socket() {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* first = nullptr;
    const std::string port = std::to_string(broker_.port);
    const int lookup = getaddrinfo(broker_.host.c_str(), port.c_str(), &hints, &first);
    if (lookup != 0) unreachable(gai_strerror(lookup));
    const Owned<addrinfo> addresses(first, freeaddrinfo);

    // Paho tries one address: the first for IPv4 if there is any.
    const addrinfo* address = first;
    while (address != nullptr && address->ai_family != AF_INET) address = address->ai_next;
    const int error = connect_to(address != nullptr ? *address : *first);
    if (error != 0) unreachable(std::generic_category().message(error));
  }

  // Returns an errno.
  int connect_to(const addrinfo& address) {
    socket_ = File(socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "");
    if (!socket_) return errno;
    if (connect(socket_.descriptor(), address.ai_addr, address.ai_addrlen) == 0) return 0;
    if (errno != EINPROGRESS) return errno;
    int error = ETIMEDOUT;
    socklen_t size = sizeof error;
    if (wait_for(POLLOUT, kAnswerTime)) {
      getsockopt(socket_.descriptor(), SOL_SOCKET, SO_ERROR, &error, &size);
    }
    return error;
  }

  // Repeats `step` while it waits for the broker. Returns the last SSL_get_error.
  template <typename Step>
  int complete(Milliseconds limit, Step step) const {
    while (true) {
      const int error = SSL_get_error(session_.get(), step());
      if (error != SSL_ERROR_WANT_READ || !wait_for(POLLIN, limit)) return error;
    }
  }

  void shake_hands() {
    session_.reset(SSL_new(context_.get()));
    SSL* session = session_.get();
    if (session == nullptr) fail(Fault::system, "cannot start TLS: {}", openssl_complaint());
    std::string host = broker_.host;
    SSL_set_fd(session, socket_.descriptor());
    SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, host.data());
    SSL_set1_host(session, host.c_str());

    int error = complete(kAnswerTime, [&] { return SSL_connect(session); });
    check_broker_certificate();
    if (error == SSL_ERROR_WANT_READ) unreachable("no answer to the TLS handshake");
    // In TLS 1.3 the broker objects to our certificate only after the handshake seems done.
    char byte = 0;
    if (error == SSL_ERROR_NONE) {
      error = complete(kObjectionTime, [&] { return SSL_read(session, &byte, 1); });
    }
    if (error == SSL_ERROR_NONE || error == SSL_ERROR_WANT_READ) return;
    check_our_certificate();
    fail(Fault::refused, "TLS with the broker at {} failed: {}", broker_.address(),
         openssl_complaint());
  }

  void check_broker_certificate() const {
    switch (const long result = SSL_get_verify_result(session_.get())) {
      case X509_V_OK: return;
      case X509_V_ERR_HOSTNAME_MISMATCH:
      case X509_V_ERR_IP_ADDRESS_MISMATCH:
        fail(Fault::refused, "wrong host name: the broker's certificate is not for {}",
             broker_.host);
      case X509_V_ERR_CERT_HAS_EXPIRED:
        fail(Fault::refused, "the broker's certificate has expired {}", by_this_clock());
      case X509_V_ERR_CERT_NOT_YET_VALID:
        fail(Fault::refused, "the broker's certificate is not yet valid {}", by_this_clock());
      case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
      case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
      case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
      case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
      case X509_V_ERR_CERT_SIGNATURE_FAILURE:
        fail(Fault::refused, "the broker's certificate is from a foreign authority, not from {}",
             options_.ca.native());
      default:
        fail(Fault::refused, "the broker's certificate is not acceptable: {}",
             X509_verify_cert_error_string(result));
    }
  }

  void check_our_certificate() const {
    const X509* ours = SSL_CTX_get0_certificate(context_.get());
    const std::string& path = options_.certificate.native();
    if (X509_cmp_current_time(X509_get0_notAfter(ours)) < 0) {
      fail(Fault::refused, "our certificate {} has expired {}", path, by_this_clock());
    }
    if (X509_cmp_current_time(X509_get0_notBefore(ours)) > 0) {
      fail(Fault::refused, "our certificate {} is not yet valid {}", path, by_this_clock());
    }
    const bool alerted = ERR_GET_REASON(ERR_peek_error()) >= SSL_AD_REASON_OFFSET;
    if (alerted && SSL_get0_peer_certificate(session_.get()) != nullptr) {
      fail(Fault::refused, "the broker refused our certificate {}: {}", path, openssl_complaint());
    }
  }

  const MqttOptions& options_;
  const BrokerUrl& broker_;
  std::stop_token stop_;
  File socket_;
  Owned<SSL_CTX> context_{nullptr, SSL_CTX_free};
  Owned<SSL> session_{nullptr, SSL_free};
};

}  // namespace

std::string diagnose_connection(const MqttOptions& options, const BrokerUrl& broker,
                                const std::stop_token& stop) {
  try {
    Probe(options, broker, stop).run();
  } catch (const Error& finding) {
    return finding.what();
  }
  return fmt::format("the broker at {} answers, but did not accept an MQTT 5 connection{}",
                     broker.address(), broker.tls ? "" : " without TLS");
}

}  // namespace redtag
