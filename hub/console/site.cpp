#include "hub/console/site.hpp"

#include <sys/file.h>

#include <cerrno>

#include "platform/error.hpp"
#include "platform/http/tcp_socket.hpp"

namespace redtag::hub {
namespace {

constexpr std::string_view kUsualEndpoint = "127.0.0.1:8145";

Path notice_path(const Folder& folder) { return folder.root / "console.url"; }

}  // namespace

Site::Site(const Folder& folder, const ConsoleOptions& options) {
  auto endpoint = Endpoint::parse(options.listen.empty() ? kUsualEndpoint : options.listen);
  if (!endpoint || !endpoint->port) {
    fail(Fault::usage, "--listen must be HOST:PORT, such as {}", kUsualEndpoint);
  }
  if (options.certificate.empty() != options.key.empty()) {
    fail(Fault::usage, "--tls-certificate and --tls-key go together");
  }
  if (!options.key.empty()) tls_.emplace(options.certificate, options.key);
  if (!tls_ && !endpoint->is_loopback()) {
    fail(Fault::usage,
         "{} is not loopback, so the console needs TLS; give --tls-certificate and --tls-key",
         endpoint->text());
  }

  auto socket = listen_on_tcp(*endpoint);
  if (!socket && options.listen.empty()) socket = listen_on_tcp({endpoint->host, 0});
  if (!socket) fail(Fault::refused, "cannot listen on {}: the port is taken", endpoint->text());
  socket_ = std::move(*socket);
  endpoint->port = port_of(socket_);
  url_ = fmt::format("{}://{}/", tls_ ? "https" : "http", endpoint->text());

  replace_file(notice_path(folder), url_ + '\n');
  notice_ = File::for_reading(notice_path(folder));
  if (flock(notice_.descriptor(), LOCK_EX) != 0)
    fail_system("cannot lock " + notice_.name(), errno);
}

MakeCipher Site::ciphers() const {
  if (!tls_) return {};
  return [tls = *tls_] { return tls.accept(); };
}

// Any port, since a tunnel may have another.
bool Site::answers_to(std::string_view host) const {
  const auto named = Endpoint::parse(host);
  return named && (named->is_loopback() || (tls_ && tls_->is_for(named->host)));
}

std::optional<std::string> console_url(const Folder& folder) {
  if (!std::filesystem::exists(notice_path(folder))) return std::nullopt;
  const File notice = File::for_reading(notice_path(folder));
  if (flock(notice.descriptor(), LOCK_SH | LOCK_NB) == 0) return std::nullopt;
  return std::string(trimmed(notice.read(1024)));
}

}  // namespace redtag::hub
