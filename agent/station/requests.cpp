#include "agent/station/requests.hpp"

#include "agent/station/record_batch.hpp"

namespace redtag {
namespace {

constexpr std::uint64_t kRequestsRemembered = 10'000;
constexpr std::string_view kRequestCountNote = "requests";

std::string request_note(std::string_view id) { return fmt::format("request:{}", id); }

std::vector<EventRun> runs_of(Desk& desk, std::string_view id) {
  return desk.store.note<std::vector<EventRun>>(request_note(id)).value_or(std::vector<EventRun>{});
}

void take_oldest_place(Transaction& store, std::string_view id) {
  const std::uint64_t count = store.note<std::uint64_t>(kRequestCountNote).value_or(0);
  const std::string place = fmt::format("request-place-{:05}", count % kRequestsRemembered);
  if (const auto oldest = store.note<std::string>(place)) store.erase_note(request_note(*oldest));
  store.set_note(place, id);
  store.set_note(kRequestCountNote, count + 1);
}

void repeat_verdict(Desk& desk, const Scan& scan, Submission& submission) {
  const Record record = RecordBatch::take(submission.records);
  const Record& taken = scan.line.record;
  if (record.payload != taken.payload || record.oversize != taken.oversize ||
      submission.source.page != scan.source.page) {
    fail(Fault::refused, "this request_id was used for other records; line {} differs",
         record.line);
  }
  const auto stored = scan.key.empty() ? std::nullopt : desk.store.quarantine().find(scan.key);
  add_verdict(submission, scan, stored ? stored->entry.seen_count : 0);
}

}  // namespace

void remember_request(Desk& desk, std::string_view id, const EventRun& run) {
  std::vector<EventRun> runs = runs_of(desk, id);
  if (runs.empty()) take_oldest_place(desk.store, id);
  runs.push_back(run);
  desk.store.set_note(request_note(id), runs);
}

EarlierTries::EarlierTries(Desk& desk, std::string_view id) : runs_(runs_of(desk, id)) {}

void EarlierTries::repeat_verdicts(Desk& desk, Submission& submission) {
  EventRun& run = runs_.at(next_);
  if (run.after < desk.store.anchor().tally.sequence) {
    fail(Fault::refused, "this request_id was taken so long ago that its verdicts are at the hub");
  }
  if (desk.store.journal().loss_with(run.after + 1)) {
    fail(Fault::refused, "this request_id was taken, but its verdicts were lost; use a new one");
  }
  desk.store.journal().visit_block(run.after + 1, [&](const Event& event) {
    const auto* scan = event.as<Scan>();
    if (event.sequence != run.after + 1 || event.sequence > run.last) return;
    if (scan != nullptr && submission.records.empty()) return;
    if (scan != nullptr) repeat_verdict(desk, *scan, submission);
    run.after = event.sequence;
  });
  if (run.after == run.last) ++next_;
}

}  // namespace redtag
