#pragma once

// Asio 1.81 uses std::exchange without including its header.
#include <utility>

#include <boost/beast/http/basic_parser.hpp>
#include <map>
#include <string>
#include <string_view>

#include "platform/error.hpp"
#include "platform/text.hpp"

// Not for use outside this folder.
namespace redtag {

constexpr std::size_t kMaxHeadFields = 64;

// Beast's parser without its streams, which would add minutes to a build and much to the program.
template <bool IsRequest>
class MessageParser final : public boost::beast::http::basic_parser<IsRequest> {
 public:
  static constexpr std::uint32_t kMaxHeadBytes = 16 * 1024;

  MessageParser() {
    this->eager(true);
    this->header_limit(kMaxHeadBytes);
    this->body_limit(boost::none);
  }

  // Takes what it can off the front of `input`. Throws Fault::malformed.
  void consume(std::string& input) {
    if (input.empty() || this->is_done()) return;
    ErrorCode error;
    input.erase(0, this->put(boost::asio::buffer(input), error));
    input.shrink_to_fit();
    if (error == boost::beast::http::error::header_limit) {
      fail(Fault::malformed, "a request's head may have at most 16 KiB and {} headers",
           kMaxHeadFields);
    }
    if (error && error != boost::beast::http::error::need_more) {
      fail(Fault::malformed, "not valid HTTP: {}", error.message());
    }
    // Beast limits the head, but not the line that starts a chunk.
    if (!this->is_done() && input.size() > kMaxHeadBytes) fail(Fault::malformed, "not valid HTTP");
  }

  std::string method;
  std::string target;
  int status = 0;
  int version = 11;
  // By lower-case name.
  std::map<std::string, std::string, std::less<>> headers;
  // What has come of it since the owner last emptied this.
  std::string body;

 private:
  using Text = boost::beast::string_view;
  using ErrorCode = boost::beast::error_code;

  void on_request_impl(boost::beast::http::verb /*verb*/, Text name, Text path, int http,
                       ErrorCode& /*error*/) override {
    method = name;
    target = path;
    version = http;
  }
  void on_response_impl(int code, Text /*reason*/, int /*http*/, ErrorCode& /*error*/) override {
    status = code;
  }
  void on_field_impl(boost::beast::http::field /*field*/, Text name, Text value,
                     ErrorCode& error) override {
    if (++fields_ > kMaxHeadFields) error = boost::beast::http::error::header_limit;
    headers[lower_case(name)] = value;
  }
  std::size_t on_body_impl(Text bytes, ErrorCode& /*error*/) override {
    body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text bytes, ErrorCode& error) override {
    return on_body_impl(bytes, error);
  }
  void on_header_impl(ErrorCode& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*size*/,
                         ErrorCode& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/,
                            ErrorCode& /*error*/) override {}
  void on_finish_impl(ErrorCode& /*error*/) override {}

  std::size_t fields_ = 0;
};

}  // namespace redtag
