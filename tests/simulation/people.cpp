#include "tests/simulation/people.hpp"

#include "hub/commands/command_queue.hpp"
#include "hub/commands/rollout.hpp"
#include "hub/decisions/decisions.hpp"
#include "hub/queries/reports.hpp"
#include "hub/sync/journal_files.hpp"
#include "hub/trust/enrolment.hpp"

namespace redtag::simulation {
namespace {

constexpr Signature kReviewer{"reviewer", "checked"};

std::string by_technician(const hub::Fill& more = [](JsonWriter&) {}) {
  return json_object(
      [&](JsonWriter& json) { more(json.text("by", "technician").text("reason", "checked")); });
}

}  // namespace

bool People::scan(StationBox& station, bool flood) {
  PageHash page;
  Path image;
  if (stage_.percent(20)) {
    const std::string pixels = fmt::format("{:.<1500}", stage_.below(3));
    page = {sha256({pixels})};
    image = world_.new_path("page");
    replace_file(image, pixels);
  }
  Paperwork& paperwork = world_.chronicle.paperwork;
  std::vector<std::uint64_t> papers(1 + stage_.below(flood ? 12 : 4));
  for (std::uint64_t& paper : papers) {
    paper = paperwork.add_paper(paperwork.any_card(flood), page.hex());
  }
  station.submit(papers, paperwork, page, image);
  return true;
}

bool People::halt(StationBox& station) {
  return station.perform("halt", by_technician()).has_value();
}

bool People::resume(StationBox& station) {
  return !station.model().halt().empty() &&
         station.perform("resume", by_technician(), stage_.percent(20)).has_value();
}

std::string People::any_key(const StationBox& station) {
  const auto& entries = station.model().entries();
  return entries.empty() ? std::string(64, 'f') : stage_.one_of(entries).first;
}

std::string People::correction_lines() {
  std::string lines;
  for (const std::string& record : world_.chronicle.paperwork.correction()) lines += record + '\n';
  return lines;
}

bool People::correct(StationBox& station) {
  const std::string key = any_key(station);
  const auto reply = station.perform("redrive", by_technician([&](JsonWriter& json) {
                                       json.text("key", key).text("record", correction_lines());
                                     }));
  if (!reply || Json::parse(*reply)["outcome"].text() == "invalid") return reply.has_value();
  demand(station.model().entries().at(key).state == EntryState::redriven,
         "a correction was answered and is not stored");
  return true;
}

bool People::dismiss(StationBox& station) {
  const auto key = [&](JsonWriter& json) { json.text("key", any_key(station)); };
  return station.perform("dismiss", by_technician(key)).has_value();
}

bool People::redrive_all(StationBox& station) {
  return station.perform("redrive-all", by_technician()).has_value();
}

bool People::configure_rules(StationBox& station) {
  station.configure_rules(stage_.one_of(kChapterLimits));
  return true;
}

bool People::export_to_stick(StationBox& station) {
  sticks_.push_back({world_.new_path("export"), &station});
  replace_file(sticks_.back().file, station.perform("export").value());
  return true;
}

bool People::import_stick() {
  if (sticks_.empty()) return false;
  const Stick& stick = stage_.one_of(sticks_);
  const Path ack_file = world_.new_path("ack");
  hub::import_journal(hub_.hub(), {stick.file, ack_file}, kReviewer, [](const hub::Fill&) {});
  const std::string ack(trimmed(read_file(ack_file, 4096)));
  hub_.witness(Ack::from(Envelope::reopen(ack)));
  if (stick.from->running()) {
    stick.from->perform("ack", json_object([&](JsonWriter& json) { json.text("ack", ack); }));
  }
  return true;
}

bool People::ask_hub(const std::function<void(hub::Hub&, const hub::Rows&)>& request) {
  try {
    answer_ = hub_.rows(request);
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::refused && error.fault() != Fault::not_found) throw;
    stage_.note("path: refused at the hub", error.what());
    return false;
  }
}

std::string People::any_key_at_hub(const std::string& state) {
  ask_hub([&](hub::Hub& hub, const hub::Rows& rows) { list_entries(hub, {state}, rows); });
  return answer_.empty() ? "" : stage_.one_of(answer_)["quarantine_key"].text();
}

bool People::correct_at_hub() {
  const std::string key = any_key_at_hub(stage_.percent(80) ? "" : "all");
  const std::vector<std::string> payloads = world_.chronicle.paperwork.correction();
  std::vector<Record> records;
  records.reserve(payloads.size());
  for (const std::string& payload : payloads) records.push_back({1, payload});
  const bool answered = ask_hub([&](hub::Hub& hub, const hub::Rows& rows) {
    hub::redrive(hub, key, records, {kReviewer}, rows);
  });
  if (answered && answer_.at(0)["outcome"].text() == "committed") {
    hub_.decided(key).corrections.push_back(world_.chronicle.paperwork.cards_in(payloads));
  }
  return answered;
}

bool People::dismiss_at_hub() {
  const std::string key = any_key_at_hub("");
  const bool answered = ask_hub(
      [&](hub::Hub& hub, const hub::Rows& rows) { hub::dismiss(hub, key, kReviewer, rows); });
  if (answered) hub_.decided(key).dismissed = true;
  return answered;
}

bool People::redrive_all_at_hub() {
  const bool answered = ask_hub([&](hub::Hub& hub, const hub::Rows& rows) {
    hub::redrive_all(hub, false, {kReviewer}, rows);
  });
  if (!answered) return false;
  for (const Json& row : answer_) {
    if (row["outcome"].text() != "committed") continue;
    const std::string key = row["quarantine_key"].text();
    hub_.decided(key).corrections.push_back({world_.chronicle.paperwork.card_under(key)});
  }
  return true;
}

bool People::settle() {
  const std::string key = any_key_at_hub("conflict");
  if (key.empty()) return false;
  ask_hub([&](hub::Hub& hub, const hub::Rows& rows) { show_entry(hub, key, rows); });
  const std::vector<Json> corrections = answer_.at(0)["corrections"].elements();
  if (corrections.size() < 2) return false;
  const Json& chosen = stage_.one_of(corrections);
  hub::settle(hub_.hub(), key, chosen["correction"].number(), kReviewer, [](const hub::Fill&) {});
  hub_.decisions().settled[key] = {world_.chronicle.paperwork.cards_in(chosen["records"].texts()),
                                   corrections.size()};
  return true;
}

Signature People::next_order() {
  order_ = fmt::format("order {}", ++orders_);
  return {kReviewer.by, order_};
}

// `diagnose` is left out: its result has the kernel's name and the log's real times.
bool People::command(const StationBox& station) {
  using enum CommandName;
  static constexpr std::array kNames{halt,    halt,    resume,     resume, resume, status,
                                     redrive, dismiss, set_config, resync, verify};
  const CommandName name = stage_.one_of(kNames);
  const Signature signature = next_order();
  const auto arguments = [&](JsonWriter& json) {
    if (name == resume) {
      const auto shown = hub_.hub().database.stations.at(station.id()).tally.halt;
      world_.chronicle.halts_to_lift[order_] = shown ? shown->id : "";
      json.text("halt_id", shown ? shown->id : hub::kNoHalt);
    } else if (name == redrive && stage_.percent(30)) {
      json.flag("all", true);
    } else if (name == redrive || name == dismiss) {
      json.text("key", any_key(station));
      if (name == redrive) json.text("record", correction_lines());
    } else if (name == set_config) {
      json.raw("halt", fmt::format(R"({{"threshold": 0.{}}})", 1 + stage_.below(9)));
    }
  };
  hub::Trail::write(hub_.hub(), [&](hub::Trail& trail) {
    queue_command(hub_.hub(), trail, station.id(), name, signature, arguments);
  });
  return true;
}

bool People::push_rules(const StationBox& station) {
  return ask_hub([&](hub::Hub& hub, const hub::Rows&) {
    if (stage_.percent(20))
      return static_cast<void>(roll_back_rules(hub, station.id(), next_order()));
    const RuleSet rules = compile_with_lists(hub, rules_up_to(stage_.one_of(kChapterLimits)));
    hub::push_rules(hub, rules, {station.id(), stage_.percent(50), stage_.percent(15)},
                    next_order());
  });
}

bool People::cancel_command() {
  std::vector<std::uint64_t> pending;
  hub_.hub().database.commands.each([&](const hub::QueuedCommand& command) {
    if (command.pending() && command.name != "close") pending.push_back(command.id);
  });
  if (pending.empty()) return false;
  hub::Trail::write(hub_.hub(), [&](hub::Trail& trail) {
    hub::cancel_command(hub_.hub(), trail, stage_.one_of(pending), kReviewer);
  });
  return true;
}

bool People::rotate_key() {
  hub::rotate_command_key(hub_.hub(), next_order());
  return true;
}

}  // namespace redtag::simulation
