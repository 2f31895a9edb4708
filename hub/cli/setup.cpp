#include "hub/cli/commands.hpp"
#include "hub/service/service.hpp"
#include "hub/trust/enrolment.hpp"

namespace redtag::hub {
namespace {

constexpr Option kDaysOption{"--days N", "how long the certificate lasts (default: five years)"};
constexpr Option kStationWord{"STATION", "the station's id"};

std::uint64_t days_in(const Arguments& arguments) {
  return arguments.number("days").value_or(kDefaultCertificateDays);
}

int run_init(const Arguments& arguments) {
  const std::uint64_t port = arguments.number("port").value_or(InitOptions{}.port);
  if (port == 0 || port > UINT16_MAX) fail(Fault::usage, "--port must be from 1 to 65535");
  init_hub(hub_folder(arguments),
           {.hosts = arguments.all("host"),
            .port = static_cast<std::uint16_t>(port),
            .url = arguments.text("url"),
            .ca = arguments.text("ca"),
            .certificate = arguments.text("certificate"),
            .key = arguments.text("key")},
           system_clock(), {arguments.by()});

  Office office(arguments);
  const Folder& folder = office.hub.folder;
  const std::string url = Settings::read(folder).url;
  office.tell([&](JsonWriter& json) { json.text("dir", folder.root.string()).text("url", url); },
              fmt::format("Made a hub in {}, for the broker at {}.", folder.root.string(), url));
  if (!arguments.has("url") && !arguments.has("ca")) {
    office.output.say("Start the broker with: mosquitto -c " + folder.broker_config().string());
  }
  return kExitDone;
}

int run_enroll(Office& office) {
  const Arguments& arguments = office.arguments;
  const Enrolment enrolment{.station = arguments.text("STATION"),
                            .out = arguments.text("out"),
                            .groups = arguments.all("group"),
                            .days = days_in(arguments),
                            .certificate = arguments.text("certificate"),
                            .key = arguments.text("key"),
                            .replace = arguments.has("replace")};
  enroll(office.hub, enrolment, office.signature());
  const std::string config = enrolment.out / "redtag.json";
  office.tell(
      [&](JsonWriter& json) { json.text("station_id", enrolment.station).text("config", config); },
      fmt::format("Enrolled {}. Copy {} to the station; there, run `redtag run --config {}`.",
                  enrolment.station, enrolment.out.string(), config));
  return kExitDone;
}

int run_service(Office& office) {
  const Arguments& arguments = office.arguments;
  run_hub(office.hub,
          {arguments.text("listen"), arguments.text("tls-certificate"), arguments.text("tls-key")});
  return kExitDone;
}

int run_groups(Office& office) {
  const std::string station = office.arguments.text("STATION");
  const std::vector<std::string>& groups = office.arguments.all("group");
  set_groups(office.hub, station, groups, office.signature());
  office.tell([&](JsonWriter& json) { json.text("station_id", station).texts("groups", groups); },
              fmt::format("{} is in {}.", station, counted(groups.size(), "group")));
  return kExitDone;
}

int run_revoke(Office& office) {
  const std::string station = office.arguments.text("STATION");
  revoke(office.hub, station, office.signature());
  office.tell([&](JsonWriter& json) { json.text("station_id", station).flag("revoked", true); },
              fmt::format("The hub takes nothing more from {}. To shut it out of the broker too, "
                          "send Mosquitto SIGHUP, or bar it in your own broker.",
                          station));
  return kExitDone;
}

int run_renew(Office& office) {
  const Arguments& arguments = office.arguments;
  if (arguments.has("hub") == arguments.has("TARGET")) {
    fail(Fault::usage, "name a station, @GROUP or all; or give --hub");
  }
  if (arguments.has("hub")) {
    renew_own_certificates(office.hub, days_in(arguments), office.signature());
    office.tell([](JsonWriter& json) { json.text("outcome", "renewed"); },
                "Renewed the hub's and the broker's certificates. Send Mosquitto SIGHUP.");
    return kExitDone;
  }
  const Renewal renewal{arguments.text("TARGET"), days_in(arguments), arguments.text("certificate"),
                        arguments.text("out")};
  const auto queued = renew_certificates(office.hub, renewal, office.signature());
  if (renewal.out.empty()) return follow_commands(office, queued);
  office.tell([&](JsonWriter& json) { json.text("certificate", renewal.out.string()); },
              fmt::format("Put {} in place of the station's station.pem.", renewal.out.string()));
  return kExitDone;
}

int run_rotate_key(Office& office) {
  const auto queued = rotate_command_key(office.hub, office.signature());
  office.output.say("Made a new command key. Each station gets it when it is next online.");
  return follow_commands(office, queued);
}

}  // namespace

std::vector<Command> setup_commands() {
  return {
      {"init",
       "Make a hub: its database, keys, certificate authority and Mosquitto configuration",
       {{"--host NAME...", "the broker's name or address, as stations reach it; may be repeated"},
        {"--port N", "the broker's port (default: 8883)"},
        {"--url URL", "or the site's own broker, as ssl://HOST:PORT"},
        {"--ca FILE", "the site's own certificate authority"},
        {"--certificate FILE", "with --ca: the hub's certificate"},
        {"--key FILE", "with --ca: its key"},
        kByOption},
       "redtag-hub --dir hub init --host hub.example.com --port 8883",
       run_init},
      {"enroll",
       "Add a station, and write all that it needs",
       {kStationWord,
        {"--out FOLDER", "where to write its configuration and keys", true},
        {"--group NAME...", "a group to put it in; may be repeated"},
        kDaysOption,
        {"--certificate FILE", "the site's own certificate for it"},
        {"--key FILE", "its own P-256 key"},
        {"--replace", "give an enrolled station a new key, and shut out the old"},
        kByOption},
       "redtag-hub enroll hangar-1 --group denver --out /media/stick/hangar-1",
       in_office<run_enroll>},
      {"run",
       "Receive, store, ack, send commands and serve the console",
       {{"--listen HOST:PORT", "for the console (default: 127.0.0.1:8145, or a free port)"},
        {"--tls-certificate FILE", "the console's, as PEM; needed off loopback"},
        {"--tls-key FILE", "its key"}},
       "redtag-hub --dir hub run",
       in_office<run_service>},
      {"groups",
       "Set the groups that a station is in",
       {kStationWord, {"--group NAME...", "may be repeated, or left out for none"}, kByOption},
       "redtag-hub groups hangar-1 --group denver --group trial",
       in_office<run_groups>},
      {"revoke",
       "Shut a station out for good; its history stays",
       {kStationWord, kReasonOption, kByOption},
       "redtag-hub revoke hangar-1 --reason stolen",
       in_office<run_revoke>},
      {"renew",
       "Give stations, or the hub and its broker, new certificates",
       {{"[TARGET]", "a station, @GROUP or all"},
        {"--hub", "the hub's and the broker's instead"},
        kDaysOption,
        {"--certificate FILE", "the site's own certificate, for the station's present key"},
        {"--out FILE", "write it here instead of sending it"},
        kWaitOption,
        kReasonOption,
        kByOption},
       "redtag-hub renew all\nredtag-hub renew hangar-1 --out station.pem",
       in_office<run_renew>},
      {"rotate-key",
       "Replace the key that signs acks and commands",
       {kWaitOption, kReasonOption, kByOption},
       "redtag-hub rotate-key --wait 60",
       in_office<run_rotate_key>},
  };
}

}  // namespace redtag::hub
