#pragma once

// Asio 1.81 uses std::exchange without including its header.
#include <utility>

#include <boost/asio/generic/stream_protocol.hpp>

#include "platform/http/crowd.hpp"
#include "platform/http/http_server.hpp"
#include "platform/http/message_parser.hpp"

// Not for use outside this folder.
namespace redtag {

class HttpConnection final : public HttpExchange,
                             public std::enable_shared_from_this<HttpConnection> {
 public:
  using Socket = boost::asio::generic::stream_protocol::socket;

  HttpConnection(Socket socket, HttpServer::Handler handler, std::unique_ptr<Cipher> cipher,
                 std::weak_ptr<Crowd> crowd)
      : socket_(std::move(socket)),
        handler_(std::move(handler)),
        cipher_(std::move(cipher)),
        crowd_(std::move(crowd)) {}

  void await_request();
  void close();
  Milliseconds last_active() const { return last_active_; }
  // By this connection, and by the handler of its request.
  std::size_t bytes_held() const { return request_bytes_ + output_.size(); }
  // Others wait for its memory. Returns how often that has been its client's fault.
  unsigned count_delay() { return delays_ += receiving_ || !output_.empty() ? 1U : 0U; }
  // Closes it, and says why if the client can take that at once.
  void turn_away();

  const HttpRequest& request() const override { return request_; }
  void read(std::size_t bytes_kept, OnBody on_body) override;
  void respond(HttpResponse response) override;

 private:
  void read_head();
  void receive(Callback then);
  void take(std::string_view received, Callback then);
  void send(std::string bytes, Callback then);
  void write(std::string bytes, Callback then);
  void write_spooled(Callback then);
  void send_more();
  void finish();
  void discard_input();
  void guarded(const Callback& work);

  Socket socket_;
  HttpServer::Handler handler_;
  std::unique_ptr<Cipher> cipher_;
  std::weak_ptr<Crowd> crowd_;
  Milliseconds last_active_{};
  std::size_t head_bytes_ = 0;
  std::size_t request_bytes_ = 0;
  unsigned delays_ = 0;
  bool receiving_ = false;
  std::string input_;
  std::string output_;
  // The output for which the crowd had no memory.
  File spool_;
  std::optional<MessageParser<true>> parser_;
  HttpRequest request_;
  std::function<std::optional<std::string>()> more_;
  bool responded_ = false;
  bool keep_alive_ = false;
};

}  // namespace redtag
