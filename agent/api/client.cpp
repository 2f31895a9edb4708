#include "agent/api/client.hpp"

#include <csignal>

#include "agent/api/handover.hpp"
#include "agent/api/store_lock.hpp"
#include "agent/interlock/hooks.hpp"
#include "agent/station/damage.hpp"
#include "agent/station/gate_file.hpp"
#include "platform/http/http_client.hpp"

namespace redtag {
namespace {

// Ctrl-Z waits until the step is over, or one suspended listing would stop all intake.
class NoSuspension {
 public:
  NoSuspension() {
    sigset_t suspend;
    sigemptyset(&suspend);
    sigaddset(&suspend, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &suspend, &before_);
  }
  NoSuspension(const NoSuspension&) = delete;
  NoSuspension& operator=(const NoSuspension&) = delete;
  ~NoSuspension() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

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
  return station_ ? *station_ : station_.emplace(config_, system_clock());
}

void Client::take_turn(bool insist_on_hook,
                       const std::function<void(const std::optional<File>&)>& work) {
  bool alone = false;
  try {
    const NoSuspension until_unlocked;
    const StoreLock lock(config_.data);
    alone = !lock.agent();
    // A salvage may have come between two steps.
    if (station_ && (station_->damaged() || station_->replaced())) station_.reset();
    try {
      work(lock.agent());
    } catch (const Error& error) {
      // Under the lock, or the note could name the store that a salvage has just put there.
      if (error.fault() != Fault::damaged) throw;
      throw Error(Fault::damaged,
                  alone ? note_damage(config_.data, error.what()) : with_advice(error.what()));
    }
  } catch (const Error& error) {
    const Fault fault = error.fault();
    if (!alone || (fault != Fault::damaged && fault != Fault::newer && fault != Fault::full)) throw;
    if (fault == Fault::newer) set_gate_file(config_.data, false);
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
