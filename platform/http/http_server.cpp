#include "platform/http/http_server.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <boost/asio/io_context.hpp>

#include "platform/http/http_connection.hpp"
#include "platform/json_writer.hpp"

namespace redtag {
namespace {

int http_status_of(Fault fault) {
  switch (fault) {
    case Fault::usage:
    case Fault::malformed: return 400;
    case Fault::not_found: return 404;
    case Fault::refused: return 409;
    case Fault::full: return 507;
    default: return 500;
  }
}

}  // namespace

HttpResponse error_response(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  const Fault fault = error != nullptr ? error->fault() : Fault::system;
  const std::string row = json_object(
      [&](JsonWriter& json) { json.text("error", failure.what()).text("code", name_of(fault)); });
  return {.status = http_status_of(fault), .body = row + "\n"};
}

HttpResponse wrong_method(std::string_view allowed) {
  HttpResponse response = error_response(Error(Fault::usage, fmt::format("use {}", allowed)));
  response.status = 405;
  response.headers = fmt::format("Allow: {}\r\n", allowed);
  return response;
}

void HttpExchange::read_all(std::size_t limit, std::function<void(std::string)> on_body) {
  read(gathered_.size(),
       [this, limit, on_body = std::move(on_body)](std::string_view bytes, bool last) {
         if (gathered_.size() + bytes.size() > limit) {
           HttpResponse refusal = error_response(
               Error(Fault::refused, fmt::format("the body is over {}", counted(limit, "byte"))));
           refusal.status = 413;
           std::string().swap(gathered_);
           return respond(std::move(refusal));
         }
         gathered_ += bytes;
         last ? on_body(std::exchange(gathered_, {})) : read_all(limit, on_body);
       });
}

class HttpServer::Listener {
 public:
  Listener(EventLoop& loop, const File& socket, Handler handler, MakeCipher make_cipher)
      : loop_(loop),
        socket_(fcntl(socket.descriptor(), F_DUPFD_CLOEXEC, 3), socket.name()),
        handler_(std::move(handler)),
        make_cipher_(std::move(make_cipher)),
        watch_(loop, socket_.descriptor(), [this] { accept_all(); }) {
    fcntl(socket_.descriptor(), F_SETFL, O_NONBLOCK);
  }

 private:
  void accept_all() {
    for (int accepted = 0;
         (accepted = accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      HttpConnection::Socket socket(loop_.context(),
                                    boost::asio::generic::stream_protocol(AF_UNSPEC, 0), accepted);
      socket.non_blocking(true);
      const auto connection = std::make_shared<HttpConnection>(
          std::move(socket), handler_, make_cipher_ ? make_cipher_() : nullptr, crowd_);
      crowd_->admit(connection);
      connection->await_request();
    }
  }

  EventLoop& loop_;
  File socket_;
  Handler handler_;
  MakeCipher make_cipher_;
  ReadWatch watch_;
  std::shared_ptr<Crowd> crowd_ = std::make_shared<Crowd>(loop_);
};

HttpServer::HttpServer(EventLoop& loop, const File& listening_socket, Handler handler,
                       MakeCipher make_cipher)
    : listener_(std::make_shared<Listener>(loop, listening_socket, std::move(handler),
                                           std::move(make_cipher))) {}

HttpServer::~HttpServer() = default;

}  // namespace redtag
