#include "platform/http/http_connection.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/status.hpp>

namespace redtag {
namespace {

constexpr std::size_t kReceiveBytes = std::size_t{64} * 1024;

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? ' ' : text[at];
      continue;
    }
    const auto byte = from_hex(text.substr(at + 1, 2));
    if (!byte || byte->empty()) fail(Fault::usage, "a % in the query needs two hex digits");
    decoded += *byte;
    at += 2;
  }
  return decoded;
}

HttpRequest::Strings parse_query(std::string_view query) {
  HttpRequest::Strings values;
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    if (pair.empty()) continue;
    if (values.size() == kMaxHeadFields) {
      fail(Fault::usage, "a query may have at most {} parameters", kMaxHeadFields);
    }
    const std::size_t equals = std::min(pair.find('='), pair.size());
    const std::string name = percent_decoded(pair.substr(0, equals));
    if (!values.emplace(name, percent_decoded(pair.substr(std::min(equals + 1, pair.size()))))
             .second) {
      fail(Fault::usage, "the query gives {} twice", shortened(name, 80));
    }
  }
  return values;
}

std::string as_chunk(std::string_view bytes) {
  return bytes.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

}  // namespace

void HttpConnection::await_request() {
  parser_.emplace();
  responded_ = false;
  request_ = {};
  request_bytes_ = input_.size();
  delays_ = 0;
  last_active_ = system_clock().uptime();
  guarded([this] { read_head(); });
}

void HttpConnection::close() {
  boost::system::error_code ignored;
  socket_.close(ignored);
  more_ = nullptr;
  request_bytes_ = 0;
}

void HttpConnection::turn_away() {
  if (!responded_ && output_.empty() && !cipher_) {
    HttpResponse refusal = error_response(
        Error(Fault::refused, "the request came too slowly while others waited for its memory"));
    boost::system::error_code ignored;
    socket_.write_some(boost::asio::buffer("HTTP/1.1 408 Request Timeout\r\n\r\n" + refusal.body),
                       ignored);
  }
  close();
}

void HttpConnection::guarded(const Callback& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    responded_ ? close() : respond(error_response(failure));
  }
}

// It waits until there is something to read, so that an idle connection holds no buffer.
void HttpConnection::receive(Callback then) {
  auto on_readable = [this, self = shared_from_this(),
                      then = std::move(then)](boost::system::error_code error) mutable {
    static thread_local std::array<char, kReceiveBytes> buffer;
    receiving_ = false;
    const auto crowd = crowd_.lock();
    if (error || !crowd) return;
    const std::size_t allowed = responded_ ? buffer.size() : crowd->allowance(*this);
    if (allowed == 0) return crowd->retry_soon([self, then] { self->receive(then); });
    const std::size_t size = socket_.read_some(boost::asio::buffer(buffer, allowed), error);
    if (error == boost::asio::error::would_block) return receive(std::move(then));
    if (error) return;
    if (!responded_) request_bytes_ += size;
    last_active_ = system_clock().uptime();
    take({buffer.data(), size}, std::move(then));
  };
  receiving_ = true;
  socket_.async_wait(Socket::wait_read, std::move(on_readable));
}

// What comes during a response is only discarded, so the cipher never writes across that.
void HttpConnection::take(std::string_view received, Callback then) {
  if (!cipher_ || responded_) {
    input_ += received;
    return guarded(then);
  }
  const std::optional<std::string> plain = cipher_->open(received);
  input_ += plain.value_or("");
  if (!plain) then = [this] { close(); };
  write(cipher_->seal({}), std::move(then));
}

void HttpConnection::read_head() {
  parser_->consume(input_);
  if (!parser_->is_header_done()) return receive([this] { read_head(); });

  head_bytes_ = request_bytes_ - std::min(request_bytes_, input_.size() + parser_->body.size());
  const std::string target = std::move(parser_->target);
  const std::size_t mark = std::min(target.find('?'), target.size());
  request_ = {parser_->method, target.substr(0, mark),
              parse_query(target.substr(std::min(mark + 1, target.size()))),
              std::move(parser_->headers)};
  if (request_.headers.contains("expect") && !parser_->is_done()) {
    return send("HTTP/1.1 100 Continue\r\n\r\n", [this] { handler_(shared_from_this()); });
  }
  handler_(shared_from_this());
}

void HttpConnection::read(std::size_t bytes_kept, OnBody on_body) {
  guarded([&] {
    parser_->consume(input_);
    request_bytes_ = head_bytes_ + bytes_kept + input_.size() + parser_->body.size();
    if (request_bytes_ <= Crowd::kOwnBytes) delays_ = 0;
    if (parser_->body.empty() && !parser_->is_done()) {
      return receive(
          [this, bytes_kept, on_body = std::move(on_body)] { read(bytes_kept, on_body); });
    }
    on_body(std::exchange(parser_->body, {}), parser_->is_done());
  });
}

void HttpConnection::respond(HttpResponse response) {
  responded_ = true;
  more_ = std::move(response.more);
  if (!more_) request_bytes_ = 0;
  const bool chunked = more_ && parser_->version >= 11;
  keep_alive_ = parser_->is_done() && parser_->version >= 11 && parser_->keep_alive();
  // A client that sends everything before it reads would otherwise never see this answer.
  if (!parser_->is_done()) discard_input();

  const auto status = static_cast<boost::beast::http::status>(response.status);
  std::string head = fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\n{}", response.status,
                                 std::string_view(boost::beast::http::obsolete_reason(status)),
                                 response.content_type, response.headers);
  if (!keep_alive_) head += "Connection: close\r\n";
  if (chunked) head += "Transfer-Encoding: chunked\r\n";
  if (!more_) head += fmt::format("Content-Length: {}\r\n", response.body.size());
  send(head + "\r\n" + (chunked ? as_chunk(response.body) : response.body),
       [this] { send_more(); });
}

void HttpConnection::send(std::string bytes, Callback then) {
  write(cipher_ ? cipher_->seal(bytes) : std::move(bytes), std::move(then));
}

void HttpConnection::write(std::string bytes, Callback then) {
  const auto crowd = crowd_.lock();
  if (bytes.size() > Crowd::kOwnBytes && crowd && crowd->out_of_memory()) {
    return guarded([&] {
      spool_ = File::scratch(std::filesystem::temp_directory_path());
      spool_.write(bytes);
      spool_.seek(0);
      write_spooled(std::move(then));
    });
  }
  output_ = std::move(bytes);
  boost::asio::async_write(socket_, boost::asio::buffer(output_),
                           [this, self = shared_from_this(), then = std::move(then)](
                               const boost::system::error_code& error, std::size_t) {
                             std::string().swap(output_);
                             if (error) return close();
                             last_active_ = system_clock().uptime();
                             guarded(then);
                           });
}

void HttpConnection::write_spooled(Callback then) {
  std::string piece = spool_.read(Crowd::kOwnBytes);
  if (!piece.empty()) {
    return write(std::move(piece), [this, then = std::move(then)] { write_spooled(then); });
  }
  spool_ = {};
  then();
}

void HttpConnection::send_more() {
  if (!more_) return finish();
  const bool chunked = parser_->version >= 11;
  if (auto bytes = more_()) {
    return send(chunked ? as_chunk(*bytes) : std::move(*bytes), [this] { send_more(); });
  }
  more_ = nullptr;
  send(chunked ? "0\r\n\r\n" : "", [this] { finish(); });
}

void HttpConnection::finish() {
  if (keep_alive_) return await_request();
  boost::system::error_code ignored;
  socket_.shutdown(Socket::shutdown_send, ignored);
}

void HttpConnection::discard_input() {
  input_.clear();
  receive([this] { discard_input(); });
}

}  // namespace redtag
