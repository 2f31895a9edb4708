#include "agent/link/command_steps.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <map>

#include "agent/operations/steps.hpp"
#include "agent/station/credentials.hpp"
#include "agent/station/entries.hpp"

namespace redtag {
namespace {

// Unlike a person at the station, the sender cannot see which halt is in force when this arrives.
void step_named_resume(Step& step) {
  if (step.cursor.empty() && step.desk.tally().halt &&
      step.arguments["halt_id"].text_or().empty()) {
    fail(Fault::refused, "a resume must name the halt that it lifts; this one is {}",
         step.desk.tally().halt->id);
  }
  step_resume(step);
}

// A row for each entry would fill the journal, which has an event for each one filed anyway.
void step_counted_redrive(Step& step) {
  struct Progress {
    std::string inner;
    std::uint64_t committed = 0;
    std::uint64_t invalid = 0;
  } progress;
  const auto fields = std::tie(progress.inner, progress.committed, progress.invalid);
  if (!step.cursor.empty()) ByteReader(step.cursor).get(fields);

  Step inner{step.station, step.desk, step.arguments, progress.inner};
  step_redrive_all(inner);
  for (std::string_view rows = inner.output; !rows.empty();) {
    ++(is_committed_row(take_line(rows)) ? progress.committed : progress.invalid);
  }
  progress.inner = inner.next;
  if (!inner.next.empty()) return ByteWriter(step.next).put(fields);
  step.add_row([&](JsonWriter& json) {
    json.number("committed", progress.committed).number("invalid", progress.invalid);
  });
}

void step_close(Step& step) {
  const auto state = kEntryStateNames.find(step.arguments["state"].text_or("dismissed"));
  if (!state || !is_closed(*state)) step.arguments["state"].reject("must be redriven or dismissed");
  const bool changed = close_entry(step.desk, step.arguments["key"].hash<QuarantineKey>(), *state,
                                   step.signature(false));
  step.add_row([&](JsonWriter& json) { json.flag("changed", changed); });
}

void step_set_config(Step& step) {
  const Policy policy = step.desk.tally().policy.with(step.arguments);
  if (policy != step.desk.tally().policy)
    step.desk.record(PolicyChanged{policy, step.signature(false)});
  if (const Json level = step.arguments["log_level"]) {
    step.station.set_log_level(step.desk, log_level_named(level.text()));
  }
  step.add_row([&](JsonWriter& json) {
    policy.write(json);
    json.text("log_level", name_of(step.station.log_level(step.desk)));
  });
}

void step_resync(Step& step) {
  const Position anchor = step.desk.store.anchor().position();
  step.desk.store.set_acked({anchor, step.desk.now});
  step.add_row([&](JsonWriter& json) { json.number("from", number_of(anchor.sequence) + 1); });
}

void step_diagnose(Step& step) {
  utsname system{};
  uname(&system);
  step.add_row([&](JsonWriter& json) {
    report_status(json, step.station, step.desk);
    json.text("kernel", std::data(system.release)).text("machine", std::data(system.machine));
    json.number("format", kFormatVersion).text("time", format_time(step.desk.now.time));
    json.number("disk_bytes", std::filesystem::space(step.desk.folder).capacity).array("log");
    for (const std::string& line : recent_log()) json.raw({}, line);
    json.end_array();
  });
}

// The key in use stays trusted until the new one has signed something, so there is no gap.
void step_trust_key(Step& step) {
  const Config& config = step.station.config();
  const PublicKey fresh = PublicKey::from_pem(step.arguments["public_key"].text());
  std::vector<PublicKey> keys{trusted_keys(step.desk, config).front()};
  if (keys.front() != fresh) keys.push_back(fresh);
  set_trusted_keys(step.desk, config, keys);
  step.add_row([&](JsonWriter& json) { json.text("command_key", fresh.id()); });
}

void step_set_certificate(Step& step) {
  const Config& config = step.station.config();
  set_certificate(step.desk, config, step.arguments["certificate"].text());
  step.add_row([&](JsonWriter& json) {
    json.text("certificate_ends", format_time(certificate_end(step.desk, config).value_or(Time{})));
  });
}

const Operation& remote_operation(std::string_view name) {
  constexpr auto write = Transaction::Access::write;
  static const std::vector<Operation> all{
      {"resume", write, operation_named("resume").parameters, step_named_resume},
      {"redrive-all", write, {{"all"}, {"by"}, {"reason"}}, step_counted_redrive},
      {"close", write, {{"key"}, {"state"}, {"by"}, {"reason"}}, step_close},
      {"set-rules",
       write,
       {{"text"}, {"text_base64"}, {"force"}, {"dry_run"}, {"by"}, {"reason"}},
       step_set_rules},
      {"set-config",
       write,
       {{"halt"}, {"poison_limit"}, {"log_level"}, {"by"}, {"reason"}},
       step_set_config},
      {"resync", write, {}, step_resync},
      {"diagnose", write, {}, step_diagnose},
      {"trust-key", write, {{"public_key"}}, step_trust_key},
      {"set-certificate", write, {{"certificate"}}, step_set_certificate},
      {"cancelled", write, {}, [](Step&) {}},
  };
  const auto found = std::ranges::find(all, name, &Operation::name);
  return found != all.end() ? *found : operation_named(name);
}

}  // namespace

const Operation& operation_for(const SignedCommand& command) {
  if (!kCommandNames.find(command.name)) {
    fail(Fault::not_found, "redtag {} has no command \"{}\"", REDTAG_VERSION,
         shortened(command.name, 80));
  }
  const bool bulk = command.name == "redrive" && command.args["all"].flag_or();
  return remote_operation(bulk ? "redrive-all" : command.name);
}

Json arguments_for(const SignedCommand& command, const Operation& operation) {
  const bool signs = std::ranges::count(operation.parameters, "by", &Parameter::name) > 0;
  const std::string object = json_object([&](JsonWriter& json) {
    if (signs) json.text("by", command.issuer).text("reason", command.reason);
    for (const Json& argument : command.args.members()) {
      json.foreign_key(argument.key()).raw({}, argument.print());
    }
  });
  Json arguments = Json::parse(object, Fault::usage);
  check_arguments(operation, arguments);
  return arguments;
}

}  // namespace redtag
