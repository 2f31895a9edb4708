#include "agent/api/client.hpp"

#include "agent/api/handover.hpp"
#include "agent/api/store_lock.hpp"
#include "agent/interlock/hooks.hpp"
#include "agent/station/gate_file.hpp"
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

void submit_through(const File& agent, Submission& submission) {
  const std::string answer =
      hand_over(agent, kHandoverSubmit,
                to_bytes(SubmitRequest{submission.source, submission.report, submission.records,
                                       submission.image.filename()}));
  const auto reply = from_bytes<SubmitReply>(answer);
  submission.records.remove_prefix(submission.records.size() -
                                   static_cast<std::size_t>(reply.bytes_left));
  submission.verdicts += reply.verdicts;
  submission.totals += reply.totals;
}

}  // namespace

Station& Client::station() {
  if (station_) return *station_;
  stop_scanner_on_crash(config_);
  return station_.emplace(config_, system_clock());
}

void Client::take_turn(bool insist_on_hook,
                       const std::function<void(const std::optional<File>&)>& work) {
  bool alone = false;
  try {
    const StoreLock lock(config_.data);
    alone = !lock.agent();
    work(lock.agent());
  } catch (const Error& error) {
    const bool unusable = error.fault() == Fault::damaged || error.fault() == Fault::newer;
    if (alone && unusable) set_gate_file(config_.data, false);
    if (alone && (unusable || error.fault() == Fault::full))
      run_hooks_now(config_, error.what(), false);
    throw;
  }
  if (alone) run_hooks_now(config_, station().stop_cause(), insist_on_hook);
}

void Client::make_store() {
  if (has_store()) return;
  make_folder(config_.data);
  if (const StoreLock lock(config_.data); !lock.agent()) station().write([](Desk&) {});
}

Page Client::step(std::string_view operation, std::string_view arguments, std::string_view cursor) {
  Page page;
  const bool sets_state = (operation == "halt" || operation == "resume") && cursor.empty();
  take_turn(sets_state, [&](const std::optional<File>& agent) {
    page = agent ? from_bytes<Page>(hand_over(*agent, kHandoverStep,
                                              to_bytes(StepRequest{operation, arguments, cursor})))
                 : perform_step(station(), operation_named(operation),
                                Json::parse(arguments, Fault::usage), cursor);
  });
  return page;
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
  for (bool submitted = false; !submitted;) {
    take_turn(false, [&](const std::optional<File>& agent) {
      // With no agent to do it, what a crash left unfinished is done first.
      if (!agent && station().continue_work()) return;
      Submission* const only = &submission;
      agent ? submit_through(*agent, submission) : void(station().submit({&only, 1}));
      submitted = true;
    });
  }
}

}  // namespace redtag
