#include "agent/cli/commands.hpp"
#include "agent/doctor/examination.hpp"
#include "agent/terminal/views.hpp"

namespace redtag {
namespace {

std::string view_diagnosis(std::string_view line) {
  const Json row = Json::parse(line);
  std::string text = fmt::format("{:8} {:14} {}\n", shown(row["result"]), shown(row["check"]),
                                 shown(row["message"]));
  if (row["mend"]) text += fmt::format("{:23} To mend: {}\n", "", shown(row["mend"]));
  return text;
}

}  // namespace

int run_doctor(const Arguments& arguments) {
  Output output(arguments.has("json"));
  bool failed = false;
  const auto report = [&](std::string_view check, const Diagnosis& diagnosis) {
    const std::string row = json_object([&](JsonWriter& json) {
      json.text("check", check).text("result", kHealthNames.of(diagnosis.health));
      json.text("message", diagnosis.message).text_if_any("mend", diagnosis.mend);
    });
    output.rows(row + "\n", view_diagnosis);
    failed = failed || diagnosis.health == Health::failed;
  };

  std::optional<Client> client;
  try {
    client.emplace(config_of(arguments));
  } catch (const Error& failure) {
    report("configuration", {Health::failed, failure.what(),
                             "correct the file; a running agent keeps its old settings till then"});
    return exit_status_of(failure.fault());
  }
  const Config& config = client->config();
  report("configuration", {Health::ok, fmt::format("station {}, rules {}", config.station_id,
                                                   config.rules.title())});
  examine(*client, report);
  return failed ? kExitFailed : kExitDone;
}

}  // namespace redtag
