#include <unistd.h>

#include "agent/terminal/views.hpp"
#include "hub/audit/audit.hpp"
#include "hub/cli/commands.hpp"
#include "hub/cli/fleet_views.hpp"
#include "hub/oversight/alerts.hpp"
#include "hub/oversight/backup.hpp"
#include "hub/oversight/verify.hpp"

namespace redtag::hub {
namespace {

std::string view_alert(std::string_view row) {
  const Json alert = Json::parse(row);
  std::string text = fmt::format("{:<9}{}\n", shown(alert["severity"]), shown(alert["message"]));
  if (!alert["can_acknowledge"].flag_or()) return text;
  return text + fmt::format("         to end it: alerts --acknowledge {} --reason TEXT\n",
                            shown(alert["id"]));
}

int run_alerts(Office& office) {
  if (office.arguments.has("acknowledge")) {
    const std::string id = office.arguments.text("acknowledge");
    acknowledge_alert(office.hub, id, office.signature());
    office.tell([&](JsonWriter& json) { json.text("outcome", "acknowledged").text("id", id); },
                "Acknowledged.");
  } else if (office.arguments.has("metrics")) {
    office.output.bytes(metrics_text(office.hub));
  } else {
    office.print(view_alert, [&](const Rows& rows) { list_alerts(office.hub, rows); });
    if (office.output.rows_printed() == 0) office.output.say("No alerts.");
  }
  return kExitDone;
}

AuditFormat audit_format_in(const Arguments& arguments) {
  if (!arguments.has("format")) {
    const std::string extension = lower_case(Path(arguments.text("out")).extension().string());
    return kAuditExtensions.find(extension).value_or(AuditFormat::report);
  }
  const auto format = kAuditFormatNames.find(lower_case(arguments.text("format")));
  if (!format) fail(Fault::usage, "--format must be report, csv or bundle");
  return *format;
}

int run_audit(Office& office) {
  const Arguments& arguments = office.arguments;
  const AuditFormat format = audit_format_in(arguments);
  const auto write_to = [&](const File& file) {
    return write_audit(office.hub,
                       {arguments.text("tail"), arguments.text("work-order"),
                        arguments.text("from"), arguments.text("to")},
                       format, office.by, [&](std::string_view bytes) { file.write(bytes); });
  };
  if (!arguments.has("out")) {
    if (office.output.json() || (format == AuditFormat::bundle && isatty(STDOUT_FILENO) != 0)) {
      fail(Fault::usage, "name a file with --out");
    }
    write_to(File::standard_output());
    return kExitDone;
  }
  const std::string name = arguments.text("out");
  ReplacingFile out(name);
  const std::uint64_t steps = write_to(out.file());
  out.commit();
  office.tell(
      [&](JsonWriter& json) {
        json.text("file", name).text("format", kAuditFormatNames.of(format)).number("steps", steps);
      },
      fmt::format("Wrote {}: {}.", name, counted(steps, "step")));
  return kExitDone;
}

std::string view_bundle_verified(std::string_view row) {
  const Json found = Json::parse(row);
  std::string text = fmt::format(
      "Sound: the report's {} are what {} say; {} by stations. Made {} by {}.\n",
      counted(found["steps"].number(), "step"), counted(found["blocks"].number(), "block"),
      counted(found["signed_by_stations"].number(), "signature"), shown_time(found, "made_at"),
      shown(found["by"]));
  if (const std::uint64_t vouched = found["signed_by_hub_for_stations"].number(); vouched > 0) {
    text += fmt::format("The hub signed {} in a station's place, at an import.\n",
                        counted(vouched, "batch", "batches"));
  }
  for (const Json& caution : found["cautions"].elements())
    text += "Caution: " + shown(caution) + ".\n";
  text += fmt::format("It was sealed with hub key {}{}\n", shown(found["hub_key"]),
                      found["hub_key_checked"].flag_or()
                          ? ", the one given."
                          : ". Anyone can make a key: give the hub's command.pub with --key.");
  return text + "A bundle cannot prove that the hub left nothing out.\n";
}

int run_verify_hub(Office& office) {
  office.print(view_fleet_verified, [&](const Rows& rows) {
    remembering_failure(office.hub.folder, [&] { verify(office.hub, rows); });
  });
  return kExitDone;
}

int run_verify_any(const Arguments& arguments) {
  if (!arguments.has("FILE")) {
    if (arguments.has("key")) fail(Fault::usage, "--key goes with a bundle's FILE");
    return in_office<run_verify_hub>(arguments);
  }
  std::optional<PublicKey> key;
  if (arguments.has("key")) key = PublicKey::from_file(arguments.text("key"));
  Output output(arguments.has("json"));
  verify_bundle(arguments.text("FILE"), key, [&](const Fill& row) {
    output.rows(json_object(row) + '\n', view_bundle_verified);
  });
  return kExitDone;
}

int run_backup(Office& office) {
  const std::string folder = office.arguments.text("FOLDER");
  office.print(view_fleet_verified, [&](const Rows& rows) { back_up(office.hub, folder, rows); });
  office.output.say(
      fmt::format("The backup is in {}. It holds the hub's private keys.", printable(folder)));
  return kExitDone;
}

}  // namespace

std::vector<Command> oversight_commands() {
  return {
      {"alerts",
       "List what needs a person now",
       {{"--acknowledge ID", "end the alert of a gap or a clash; needs --reason"},
        {"--metrics", "print the alerts and the fleet's figures for Prometheus"},
        kReasonOption,
        kByOption},
       "redtag-hub alerts",
       in_office<run_alerts>},
      {"audit",
       "Give the trail of a tail, a work order or a period",
       {{"--tail REGISTRATION", "only this aircraft"},
        {"--work-order ID", "only this work order"},
        {"--from DAY", "from this day on, in UTC, as 2027-03-01"},
        {"--to DAY", "up to and including this day"},
        {"--format F", "report, csv or bundle (default: by --out's .csv or .tar, or else report)"},
        {"--out FILE", "where to write it (default: standard output)"},
        kByOption},
       "redtag-hub audit --tail N512DL\n"
       "redtag-hub audit --from 2027-03-01 --to 2027-03-31 --out march.csv\n"
       "redtag-hub audit --work-order WO-1207 --out WO-1207.tar",
       in_office<run_audit>},
      {"verify",
       "Check the hub's chains, signatures and tables, or an audit bundle",
       {{"[FILE]", "a bundle, which needs no hub"},
        {"--key FILE", "the command.pub that must have sealed the bundle"}},
       "redtag-hub verify\nredtag-hub verify WO-1207.tar --key command.pub",
       run_verify_any},
      {"backup",
       "Copy the hub to a new folder, also while it runs, and verify the copy",
       {{"FOLDER", "where to put it"}},
       "redtag-hub backup /mnt/backup/hub-2027-03-01",
       in_office<run_backup>},
  };
}

}  // namespace redtag::hub
