// A configuration file, and then a file called "named" beside it.

#include "agent/config/config.hpp"
#include "tests/formats/split.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::fuzz {
namespace {

// The fuzzer is to read no file but its own.
bool names_outside_file(std::string_view text) {
  std::string names;
  refusal_of([&] { names += Json::parse(text)["rules"].text_or(); });
  refusal_of([&] { names += Json::parse(text)["formats"]["template"].text_or(); });
  return names.find('/') != std::string::npos;
}

void promise_usable(const Config& config) {
  const Policy& policy = config.policy;
  promise(is_utf8(config.station_id) && config.data.is_absolute() && config.quota_bytes > 0 &&
              policy.window > 0 && policy.threshold.allowed_in(policy.window) <= policy.window,
          "every setting is in its range");
  const std::string journalled = json_object([&](JsonWriter& json) { policy.write(json); });
  promise(Policy{}.with(Json::parse(journalled)) == policy, "a policy is journalled exactly",
          journalled);
  for (const HotFolderConfig& folder : config.hot_folders) {
    promise(folder.path.is_absolute() && folder.path != config.data && folder.sweep.count() > 0,
            "a hot folder can be watched", folder.path.native());
  }
  static const Seeds tables = table_seeds();
  for (const std::string& table : {tables.at(0), tables.at(2)}) {
    testing::Cuts cuts;
    refusal_of([&] {
      cuts = testing::split_with(*make_splitter(Format::csv, config.formats), table, 999);
    });
    for (const testing::Cut& cut : cuts) promise_json(cut.fields);
  }
}

}  // namespace

void try_configuration(std::string_view input) {
  static const testing::Scratch folder;
  const std::string_view text = take_section(input);
  if (names_outside_file(text)) return;
  const Path file = folder.write("redtag.json", text);
  folder.write("named", input);
  std::optional<Config> config;
  const auto refusal = refusal_of([&] { config = load_config(file, folder / "data"); });
  if (!refusal) return promise_usable(*config);
  promise(refusal->fault() == Fault::usage &&
              std::string_view(refusal->what()).starts_with(file.native()),
          "a mistake is wrong usage and names the file", refusal->what());
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a seed is written in parts
Seeds configuration_seeds() {
  return {
      shipped("debian/redtag.json"),
      R"({"station_id":"hangar-1","data":"d","rules":"named","poison_limit":3,"log_level":"debug",
"halt":{"window":500,"threshold":0.29,"low_confidence_threshold":1,"coercion_threshold":0},
"store":{"max_mb":64},"pages":{"keep":"all"},"metrics":{"listen":"[::1]:9464"}})"
      "\f{\"required\":[\"a\"]}",
      R"({"formats":{"encoding":"WINDOWS-1252","columns":{"Tail":"aircraft_registration"},
"ignore_columns":["Clerk"],"template":"named"}})"
      "\f" +
          shipped("templates/work-card.json"),
      R"({"hot_folders":[{"path":"in","format":"csv","job":"j","expect_images":true,"marker":".ok",
"settle_seconds":0.5,"unfinished_seconds":9,"sweep_seconds":1},{"path":"in/../more"}],
"interlock":{"on_halt":["a","b"],"on_resume":[],"while_scanning":["c"],"timeout_seconds":2,"retries":1}})",
      R"({"mqtt":{"url":"mqtts://hub.example:8883","ca":"a","certificate":"b","key":"c",
"command_key":"d","heartbeat_seconds":30}})",
      R"({"mqtt":{"url":"tcp://[::1]:1883/"},"metrics":{"listen":"127.0.0.1:1"}})"};
}
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace redtag::fuzz
