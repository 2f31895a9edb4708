#include "agent/api/client.hpp"

#include "agent/api/handover.hpp"
#include "agent/api/store_lock.hpp"
#include "platform/http/http_client.hpp"

namespace redtag {
namespace {

std::string hand_over(const File& agent, std::string_view path, std::string_view request) {
  HttpAnswer answer = in_context("the agent did not answer, and may or may not have done the work",
                                 [&] { return http_post(agent, path, request); });
  if (answer.status == 200) return std::move(answer.body);
  const Json failure = Json::parse(answer.body);
  throw Error(fault_named(failure["code"].text()), failure["error"].text());
}

}  // namespace

Station& Client::station() {
  if (!station_) station_.emplace(config_, system_clock());
  return *station_;
}

void Client::make_store() {
  if (has_store()) return;
  make_folder(config_.data);
  if (const StoreLock lock(config_.data); !lock.agent()) station().write([](Desk&) {});
}

Page Client::step(std::string_view operation, std::string_view arguments, std::string_view cursor) {
  const StoreLock lock(config_.data);
  if (!lock.agent()) {
    return perform_step(station(), operation_named(operation), Json::parse(arguments, Fault::usage),
                        cursor);
  }
  const std::string request = to_bytes(StepRequest{operation, arguments, cursor});
  return from_bytes<Page>(hand_over(*lock.agent(), kHandoverStep, request));
}

void Client::perform(std::string_view operation, std::string_view arguments,
                     const std::function<void(const Page&)>& on_page) {
  if (!has_store()) fail(Fault::not_found, "there is no store in {}", config_.data.native());
  Page page;
  do {
    page = step(operation, arguments, page.next);
    on_page(page);
  } while (!page.next.empty());
}

Json Client::ask(std::string_view operation, std::string_view arguments) {
  std::string row;
  perform(operation, arguments, [&](const Page& page) { row += page.output; });
  return Json::parse(row);
}

void Client::submit(Submission& submission) {
  for (;;) {
    const StoreLock lock(config_.data);
    if (lock.agent()) {
      const std::string answer =
          hand_over(*lock.agent(), kHandoverSubmit,
                    to_bytes(SubmitRequest{submission.source, submission.report, submission.records,
                                           submission.image.filename()}));
      const auto reply = from_bytes<SubmitReply>(answer);
      submission.records.remove_prefix(submission.records.size() -
                                       static_cast<std::size_t>(reply.bytes_left));
      submission.verdicts += reply.verdicts;
      submission.totals += reply.totals;
      return;
    }
    // With no agent to do it, what a crash left unfinished is done first.
    if (!station().continue_work()) {
      Submission* const only = &submission;
      station().submit({&only, 1});
      return;
    }
  }
}

}  // namespace redtag
