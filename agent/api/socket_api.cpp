#include "agent/api/socket_api.hpp"

#include <algorithm>

#include "agent/api/handover.hpp"
#include "agent/api/upload.hpp"
#include "agent/pages/page_store.hpp"
#include "agent/station/record_batch.hpp"
#include "platform/http/unix_socket.hpp"

namespace redtag {
namespace {

constexpr std::string_view kApiPrefix = "/v1/";
constexpr std::string_view kBinary = "application/octet-stream";
// The largest correction with every byte escaped once, and the largest batch.
constexpr std::size_t kMaxArgumentsBytes = 2 * kMaxRecordBytes + std::size_t{64} * 1024;
constexpr std::size_t kMaxHandedBatchBytes = 5 * kMaxRecordBytes;
constexpr std::size_t kMaxArgumentValues = 100;

Json parse_arguments(std::string_view text) {
  return Json::parse(text, Fault::usage, kMaxArgumentValues);
}

void write_query_value(JsonWriter& json, Parameter::Type type, const std::string& value) {
  const auto number = parse_unsigned(value);
  if (type == Parameter::Type::number && number) {
    json.number({}, *number);
  } else if (type == Parameter::Type::flag &&
             (value.empty() || value == "true" || value == "false")) {
    json.flag({}, value != "false");
  } else {
    json.text({}, value);
  }
}

Json arguments_of(const Operation& operation, const HttpRequest& request, const std::string& body) {
  if (!trimmed(body).empty()) {
    if (!request.query.empty())
      fail(Fault::usage, "give arguments in the query or the body, not both");
    return in_context("the body", [&] { return parse_arguments(body); });
  }
  const std::string object = json_object([&](JsonWriter& json) {
    for (const auto& [name, value] : request.query) {
      const auto known = std::ranges::find(operation.parameters, name, &Parameter::name);
      const auto type = known != operation.parameters.end() ? known->type : Parameter::Type::text;
      write_query_value(json.foreign_key(name), type, value);
    }
  });
  return Json::parse(object, Fault::usage);
}

}  // namespace

SocketApi::SocketApi(EventLoop& loop, Station& station, CommitQueue& commits,
                     HttpServer::Handler metrics)
    : station_(station),
      commits_(commits),
      metrics_(std::move(metrics)),
      socket_(station.config().data / kSocketName),
      server_(loop, listen_on_unix_socket(socket_), [this](const Exchange& each) { route(each); }) {
}

SocketApi::~SocketApi() {
  std::error_code ignored;
  std::filesystem::remove(socket_, ignored);
}

void SocketApi::route(const Exchange& exchange) {
  const HttpRequest& request = exchange->request();
  if (request.path == "/metrics") return metrics_(exchange);
  if (request.path == "/v1/records") {
    if (request.method != "POST") return exchange->respond(wrong_method("POST"));
    return serve_records(exchange, station_, commits_);
  }
  const auto limit = request.path == kHandoverSubmit ? kMaxHandedBatchBytes : kMaxArgumentsBytes;
  exchange->read_all(limit, [this, exchange](std::string body) {
    const std::string_view path = exchange->request().path;
    if (path == kHandoverSubmit) return serve_handed_records(exchange, std::move(body));
    if (path == kHandoverStep) return serve_handed_step(exchange, body);
    if (path.starts_with(kApiPrefix)) {
      return serve_operation(exchange, path.substr(kApiPrefix.size()), body);
    }
    if (path.starts_with("/cli/")) {
      fail(Fault::refused, "the running agent is version {}; restart it", REDTAG_VERSION);
    }
    fail(Fault::not_found, "there is nothing at {}", shortened(path, 80));
  });
}

void SocketApi::serve_operation(const Exchange& exchange, std::string_view name,
                                const std::string& body) {
  const Operation& operation = operation_named(name);
  const HttpRequest& request = exchange->request();
  const bool reads = operation.access == Transaction::Access::read;
  if (request.method != "POST" && !(reads && request.method == "GET")) {
    return exchange->respond(wrong_method(reads ? "GET, POST" : "POST"));
  }
  const Json arguments = arguments_of(operation, request, body);
  check_arguments(operation, arguments);

  Page first = perform_step(station_, operation, arguments, {});
  HttpResponse response{.body = std::move(first.output)};
  if (name == "gate" && !station_.scanning()) response.status = 503;
  const bool rows = name != "export";
  if (!rows) response.content_type = kBinary;
  if (!first.next.empty()) {
    response.more = [this, &operation, arguments, rows,
                     cursor = std::move(first.next)]() mutable -> std::optional<std::string> {
      if (cursor.empty()) return std::nullopt;
      try {
        Page page = perform_step(station_, operation, arguments, std::exchange(cursor, {}));
        cursor = std::move(page.next);
        return std::move(page.output);
      } catch (const Error& failure) {
        if (!rows) throw;
        return error_response(failure).body;
      }
    };
  }
  exchange->respond(std::move(response));
}

void SocketApi::serve_handed_step(const Exchange& exchange, const std::string& body) {
  const auto request = from_bytes<StepRequest>(body);
  const Page page = perform_step(station_, operation_named(request.operation),
                                 parse_arguments(request.arguments), request.cursor);
  exchange->respond({.content_type = kBinary, .body = to_bytes(page)});
}

void SocketApi::serve_handed_records(const Exchange& exchange, std::string body) {
  struct Handed {
    std::string body;
    Submission submission{};
  };
  const auto handed = std::make_shared<Handed>(Handed{std::move(body)});
  const auto request = from_bytes<SubmitRequest>(handed->body);
  // A bad batch must fail here, and not in the commit that it would share with others.
  check_source(request.source);
  for (std::string_view rest = request.records; !rest.empty();) RecordBatch::take(rest);

  handed->submission = {request.source, request.records, request.report};
  if (!request.offered_page.empty()) {
    handed->submission.image = OfferedPage::named(station_.config().data, request.offered_page);
  }
  commits_.add(handed->submission, [exchange, handed](const std::exception* failure) {
    if (failure != nullptr) return exchange->respond(error_response(*failure));
    const Submission& done = handed->submission;
    exchange->respond(
        {.content_type = kBinary,
         .body = to_bytes(SubmitReply{done.records.size(), done.verdicts, done.totals})});
  });
}

}  // namespace redtag
