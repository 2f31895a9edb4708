#pragma once

// Asio 1.81 uses std::exchange without including its header.
#include <utility>

#include <boost/asio/generic/stream_protocol.hpp>

#include "platform/http/http_server.hpp"
#include "platform/http/message_parser.hpp"

// Not for use outside this folder.
namespace redtag {

class HttpConnection final : public HttpExchange,
                             public std::enable_shared_from_this<HttpConnection> {
 public:
  using Socket = boost::asio::generic::stream_protocol::socket;

  HttpConnection(Socket socket, HttpServer::Handler handler, std::unique_ptr<Cipher> cipher)
      : socket_(std::move(socket)), handler_(std::move(handler)), cipher_(std::move(cipher)) {}

  void await_request();
  void close();
  Milliseconds last_active() const { return last_active_; }

  const HttpRequest& request() const override { return request_; }
  void read(OnBody on_body) override;
  void respond(HttpResponse response) override;

 private:
  void read_head();
  void receive(Callback then);
  void take(std::string_view received, Callback then);
  void send(std::string bytes, Callback then);
  void write(std::string bytes, Callback then);
  void send_more();
  void finish();
  void discard_input();
  void guarded(const Callback& work);

  Socket socket_;
  HttpServer::Handler handler_;
  std::unique_ptr<Cipher> cipher_;
  Milliseconds last_active_{};
  std::string input_;
  std::string output_;
  std::optional<MessageParser<true>> parser_;
  HttpRequest request_;
  std::function<std::optional<std::string>()> more_;
  bool responded_ = false;
  bool keep_alive_ = false;
};

}  // namespace redtag
