#include "agent/station/station.hpp"

#include "agent/pages/page_store.hpp"
#include "agent/station/damage.hpp"
#include "agent/station/gate_file.hpp"
#include "agent/station/record_batch.hpp"
#include "agent/station/redrive.hpp"
#include "agent/store/freeing.hpp"

namespace redtag {
namespace {

namespace chrono = std::chrono;

// No release is older than this, so an earlier time comes from a clock that was never set.
constexpr Time kEarliestTime = chrono::sys_days(chrono::year(2026) / 1 / 1);
constexpr Milliseconds kClockMayStepBack = chrono::minutes(1);
constexpr Milliseconds kStationMayRest = chrono::days(365);
constexpr Milliseconds kBulkClaim = chrono::seconds(2);
constexpr std::string_view kLogLevelNote = "log-level";

struct CommandedLevel {
  LogLevel configured{};
  LogLevel commanded{};

  static auto fields(auto& self) { return std::tie(self.configured, self.commanded); }
};

std::optional<std::string> want_of_room(Desk& desk) {
  if (desk.room() < Room::full) return std::nullopt;
  if (desk.store.tables().bytes_used() < desk.quota_bytes) {
    return fmt::format("the disk that holds {} is full; intake goes on once there is room",
                       desk.folder.native());
  }
  return fmt::format(
      "the store is full (store.max_mb is {}); sync with the hub, or raise store.max_mb",
      desk.quota_bytes >> 20U);
}

}  // namespace

Station::Station(Config config, const Clock& clock)
    : config_(std::move(config)), clock_(clock), store_(config_.data) {}

Moment moment_of(const Clock& clock, const Tally& tally) {
  const Time time = std::max(clock.now(), Time{});
  const Time last = tally.last_trusted_time;
  const bool plausible =
      last == Time{} || (time >= last - kClockMayStepBack && time <= last + kStationMayRest);
  return {time, time >= kEarliestTime && (plausible || clock.synchronised())};
}

RuleSet Station::rules_in_force(Transaction& store) {
  const Tally& tally = store.tally();
  const RulesHash& configured = config_.rules.hash();
  if (tally.rules == configured || tally.configured_rules != configured) return config_.rules;
  if (!commanded_rules_ || commanded_rules_->hash() != tally.rules) {
    commanded_rules_ = compile_rules(store.rules_text(tally.rules), config_.data);
  }
  return *commanded_rules_;
}

void Station::adopt_configuration(Desk& desk) const {
  const Tally& tally = desk.tally();
  const bool is_new = tally.origin.empty();
  if (is_new) start_journal(desk, {});
  if (tally.configured_rules != config_.rules.hash()) {
    desk.record(RulesChanged{config_.rules.hash(), config_.rules.text()});
  }
  if (is_new || tally.configured_policy != config_.policy) {
    desk.record(PolicyChanged{config_.policy});
  }
}

void Station::transact(Transaction::Access access, const Work& work) {
  try {
    if (access == Transaction::Access::write) {
      if (const auto found = damage_ ? damage_ : noted_damage(config_.data)) {
        throw Error(Fault::damaged, *found);
      }
    }
    Transaction store(store_, access);
    Desk desk{store,        rules_in_force(store), moment_of(clock_, store.tally()),
              config_.data, config_.quota_bytes,   document_,
              identity_};
    const std::optional<Halt>& halt = desk.tally().halt;
    if (access == Transaction::Access::read) {
      set_gate(halt ? halt->cause : stoppage(desk));
      return work(desk);
    }
    // Every read mends the gate file, so a write that finds no change spares itself the look.
    const auto cause = [&] { return halt ? halt->cause : want_of_room(desk); };
    if (auto before = cause(); before || stop_cause_ || !gate_set_) set_gate(std::move(before));
    adopt_configuration(desk);
    work(desk);
    // The gate closes before the commit and opens after it, so a crash between them leaves it shut.
    std::optional<std::string> after = cause();
    if (after) set_gate(after);
    store.commit();
    if (!after && stop_cause_) set_gate(std::nullopt);
  } catch (const Error& error) {
    if (error.fault() == Fault::system && access == Transaction::Access::write) ++failed_writes_;
    if (error.fault() == Fault::damaged) report_damage(error.what());
    throw;
  }
}

void Station::report_damage(std::string_view finding) {
  if (damage_) return;
  stop_cause_ = damage_ = note_damage(config_.data, finding);
  notify();
}

void Station::set_gate(std::optional<std::string> stop_cause) {
  stop_cause_ = std::move(stop_cause);
  gate_set_ = true;
  set_gate_file(config_.data, !stop_cause_);
}

void Station::read(const Work& work) { transact(Transaction::Access::read, work); }

void Station::write(const Work& work) {
  transact(Transaction::Access::write, work);
  notify();
}

void Station::notify() const {
  for (const auto& listener : listeners_) listener();
}

std::size_t Station::submit(std::span<Submission* const> submissions) {
  std::vector<Submission> drafts;
  write([&](Desk& desk) {
    if (const auto cause = stop_cause_ ? want_of_room(desk) : std::nullopt) {
      fail(Fault::full, "{}", *cause);
    }
    std::size_t verdict_bytes = 0;
    for (const Submission* submission : submissions) {
      Submission& draft = drafts.emplace_back(
          Submission{submission->source, submission->records, submission->report,
                     submission->bookmark, submission->image, "", submission->totals});
      const bool crowded = take_records(desk, draft);
      if (!draft.image.empty() && (config_.keep_all_pages || draft.totals.need_a_person())) {
        PageStore(config_.data).keep(draft.source.page, draft.image);
      }
      verdict_bytes += draft.verdicts.size();
      if (crowded || desk.store.crowded() || verdict_bytes > RecordBatch::kFullBytes) break;
    }
  });
  for (std::size_t index = 0; index < drafts.size(); ++index) {
    submissions[index]->records = drafts[index].records;
    submissions[index]->verdicts += drafts[index].verdicts;
    submissions[index]->totals = drafts[index].totals;
  }
  return drafts.size();
}

bool Station::continue_work() {
  bool wanted = false;
  read([&](Desk& desk) {
    const Tally& tally = desk.tally();
    wanted = (tally.counts.held > 0 && !tally.halt) || BulkRedrive::unfinished(desk) ||
             desk.room() != Room::plenty;
  });
  if (!wanted || damage_ || noted_damage(config_.data)) return false;

  bool worked = false;
  transact(Transaction::Access::write, [&](Desk& desk) {
    worked =
        (desk.room() != Room::plenty && free_history(desk.store, desk.now)) || judge_held(desk);
    auto bulk = BulkRedrive::unfinished(desk);
    if (worked || !bulk || clock_.uptime() < bulk_claimed_until_) return;
    bulk->advance(desk, [](const Redrive&) {});
    worked = true;
  });
  if (worked) notify();
  return worked;
}

void Station::claim_bulk_redrive() { bulk_claimed_until_ = clock_.uptime() + kBulkClaim; }

std::optional<std::string> Station::stoppage(Desk& desk) const {
  if (damage_) return damage_;
  if (auto earlier = noted_damage(config_.data)) return earlier;
  return want_of_room(desk);
}

bool Station::scanning() {
  if (damage_) return false;
  bool allowed = false;
  read([&](Desk& desk) { allowed = !desk.tally().halt && !stoppage(desk); });
  return allowed;
}

LogLevel Station::log_level(Desk& desk) const {
  const auto note = desk.store.note<CommandedLevel>(kLogLevelNote);
  return note && note->configured == config_.log_level ? note->commanded : config_.log_level;
}

void Station::set_log_level(Desk& desk, LogLevel level) const {
  desk.store.set_note(kLogLevelNote, CommandedLevel{config_.log_level, level});
}

void start_journal(Desk& desk, std::string_view reason) {
  const std::string parent = desk.tally().journal;
  desk.record(Started{to_hex(random_bytes(16)), parent, reason});
}

}  // namespace redtag
