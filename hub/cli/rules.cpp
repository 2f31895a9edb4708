#include "agent/lists/list_store.hpp"
#include "hub/cli/commands.hpp"
#include "hub/cli/fleet_views.hpp"
#include "hub/commands/rollout.hpp"

namespace redtag::hub {
namespace {

constexpr std::uint64_t kDryRunWaitSeconds = 30;

constexpr Option kGroupOption{"--group NAME", "the stations in this group"};
constexpr Option kStationOption{"--station ID", "this station"};
constexpr Option kEveryStation{"--all", "every station"};

// Never every station by default: rules are not to reach the whole fleet by an oversight.
std::string rules_target(const Arguments& arguments) {
  const std::array given{arguments.has("station"), arguments.has("group"), arguments.has("all")};
  if (std::ranges::count(given, true) != 1)
    fail(Fault::usage, "give one of --station, --group and --all");
  if (arguments.has("group")) return '@' + arguments.text("group");
  return arguments.has("all") ? "all" : arguments.text("station");
}

int run_lists_add(Office& office) {
  const std::string name = office.arguments.text("FILE");
  const std::string list = read_site_list(open_input(name), office.arguments.text("column"));
  const std::string hash = add_list(office.hub, list, office.signature()).hex();
  office.tell(
      [&](JsonWriter& json) { json.text("sha256", hash).number("values", SiteList(list).size()); },
      hash);
  return kExitDone;
}

int run_rules_push(Office& office) {
  const Arguments& arguments = office.arguments;
  const Push push{rules_target(arguments), arguments.has("force"), arguments.has("dry-run")};
  const auto queued = push_rules(office.hub, rules_in(office.hub, arguments.text("FILE")), push,
                                 office.signature());
  return follow_commands(office, queued,
                         push.dry_run ? std::optional(kDryRunWaitSeconds) : std::nullopt);
}

int run_rules_rollback(Office& office) {
  return follow_commands(
      office, roll_back_rules(office.hub, rules_target(office.arguments), office.signature()));
}

int run_rules_show(Office& office) {
  const std::string name = office.arguments.text("WHICH");
  const auto hash = RulesHash::parse(name);
  const std::string text = hash ? rules_text(office.hub, *hash) : rules_text_of(office.hub, name);
  office.print(view_rules, [&](const Rows& rows) {
    rows([&](JsonWriter& json) {
      json.text("rules", RulesHash{sha256({text})}.hex()).bytes("text", text);
    });
  });
  return kExitDone;
}

}  // namespace

std::vector<Command> rules_commands() {
  return {
      {"lists add",
       "Keep a site list, and print the hash by which a rule set names it",
       {{"FILE", "one value a line, or a CSV file; - is standard input"},
        {"--column NAME", "the heading of the CSV column that has the values"},
        kReasonOption,
        kByOption},
       "redtag-hub lists add fleet.csv --column Registration",
       in_office<run_lists_add>},
      {"rules push",
       "Give stations a rule set, and the site lists that it names",
       {{"FILE", "a JSON Schema"},
        kStationOption,
        kGroupOption,
        kEveryStation,
        {"--dry-run", "only ask what would change; waits 30 s by default"},
        {"--force", "even if it would have halted a station on records that it accepted"},
        kWaitOption,
        kReasonOption,
        kByOption},
       "redtag-hub rules push part145.json --group denver --dry-run",
       in_office<run_rules_push>},
      {"rules rollback",
       "Give stations the rules that they had before",
       {kStationOption, kGroupOption, kEveryStation, kWaitOption, kReasonOption, kByOption},
       "redtag-hub rules rollback --group denver",
       in_office<run_rules_rollback>},
      {"rules show",
       "Print a rule set",
       {{"WHICH", "a station, or a rule set's hash"}},
       "redtag-hub rules show hangar-1",
       in_office<run_rules_show>},
  };
}

}  // namespace redtag::hub
