#include "agent/terminal/views.hpp"
#include "hub/cli/commands.hpp"
#include "hub/cli/fleet_views.hpp"
#include "hub/core/page_archive.hpp"
#include "hub/decisions/decisions.hpp"
#include "hub/queries/reports.hpp"

namespace redtag::hub {
namespace {

constexpr Option kRulesOption{"--rules FILE", "judge by these (default: the station's rules)"};

Decider decider_in(const Office& office) {
  Decider decider{office.signature()};
  if (office.arguments.has("rules"))
    decider.rules = rules_in(office.hub, office.arguments.text("rules"));
  return decider;
}

int run_list(Office& office) {
  const EntryFilter filter{office.arguments.text("state"), office.arguments.text("station")};
  office.print(view_entry_line, [&](const Rows& rows) { list_entries(office.hub, filter, rows); });
  if (office.output.rows_printed() == 0) office.output.say("No entries.");
  const std::uint64_t conflicts = office.hub.database.quarantine.conflicts();
  if (conflicts > 0 && filter.state.empty()) {
    office.output.warn(counted(conflicts, "closed entry needs", "closed entries need") +
                       " a person; see `list --state conflict`");
  }
  return kExitDone;
}

int run_show(Office& office) {
  const std::string key = office.arguments.text("KEY");
  if (office.arguments.has("page")) {
    PageArchive(office.hub.folder).copy(page_of(office.hub, key), office.arguments.text("page"));
  }
  if (office.arguments.has("raw")) {
    office.output.evidence(payload_of(office.hub, key));
  } else {
    office.print(view_fleet_entry, [&](const Rows& rows) { show_entry(office.hub, key, rows); });
  }
  return kExitDone;
}

int run_redrive_all(Office& office) {
  const bool dry_run = office.arguments.has("dry-run");
  RedriveSum sum;
  office.print(std::ref(sum), [&](const Rows& rows) {
    redrive_all(office.hub, dry_run, decider_in(office), rows);
  });
  office.output.say(sum.sentence(dry_run));
  return kExitDone;
}

int run_redrive(Office& office) {
  const Arguments& arguments = office.arguments;
  if (arguments.has("all") && !arguments.has("KEY")) return run_redrive_all(office);
  if (arguments.has("all") || arguments.has("dry-run") || !arguments.has("FILE")) {
    fail(Fault::usage, "give either KEY and FILE, or --all; --dry-run goes with --all");
  }
  const CorrectionText file = correction_in(arguments.text("FILE"));
  bool valid = false;
  office.print(view_redrive, [&](const Rows& rows) {
    valid = redrive(office.hub, arguments.text("KEY"), file.records(), decider_in(office), rows);
  });
  return valid ? kExitDone : kExitFailed;
}

int run_accept(Office& office) {
  office.print(view_redrive, [&](const Rows& rows) {
    accept_as_written(office.hub, office.arguments.text("KEY"), office.signature(), rows);
  });
  return kExitDone;
}

std::string view_outcome(std::string_view row) {
  const Json reply = Json::parse(row);
  std::string outcome = shown(reply["outcome"]);
  std::ranges::replace(outcome, '_', ' ');
  return fmt::format("Entry {} is {}.\n", short_key(reply["quarantine_key"]), outcome);
}

int run_dismiss(Office& office) {
  office.print(view_outcome, [&](const Rows& rows) {
    dismiss(office.hub, office.arguments.text("KEY"), office.signature(), rows);
  });
  return kExitDone;
}

int run_settle(Office& office) {
  office.print(view_outcome, [&](const Rows& rows) {
    settle(office.hub, office.arguments.text("KEY"), office.arguments.number("keep").value_or(0),
           office.signature(), rows);
  });
  return kExitDone;
}

int run_amend(Office& office) {
  const Arguments& arguments = office.arguments;
  const auto line = parse_unsigned(arguments.text("LINE"));
  if (!line) fail(Fault::usage, "LINE is the number that `ledger` shows");
  const std::array ways{arguments.has("FILE"), arguments.has("recall"), arguments.has("restore")};
  if (std::ranges::count(ways, true) != 1)
    fail(Fault::usage, "give one of FILE, --recall and --restore");

  bool valid = true;
  office.print(view_amendment, [&](const Rows& rows) {
    if (!arguments.has("FILE")) {
      const Standing standing = arguments.has("recall") ? Standing::recalled : Standing::live;
      return set_standing(office.hub, *line, standing, office.signature(), rows);
    }
    const CorrectionText file = correction_in(arguments.text("FILE"));
    if (file.records().size() > 1) fail(Fault::refused, "one record replaces one line");
    valid = supersede(office.hub, *line, file.records().front(), decider_in(office), rows);
  });
  return valid ? kExitDone : kExitFailed;
}

int run_ledger(Office& office) {
  const Arguments& arguments = office.arguments;
  const auto after = arguments.number("after");
  const auto key = arguments.has("key") ? std::optional(arguments.text("key")) : std::nullopt;
  if (after && key) fail(Fault::usage, "the feed is of the whole ledger; leave out --key");
  office.print(view_feed_line, [&](const Rows& rows) {
    after ? feed_ledger(office.hub, *after, rows) : list_ledger(office.hub, key, rows);
  });
  if (office.output.rows_printed() == 0) office.output.say("No lines.");
  return kExitDone;
}

int run_trail(Office& office) {
  office.print(view_trail_event, [&](const Rows& rows) { list_trail(office.hub, rows); });
  return kExitDone;
}

}  // namespace

std::vector<Command> record_commands() {
  return {
      {"list",
       "List the fleet's quarantine",
       {{"--state S",
         "open, escalated, redriven, dismissed, conflict or all (default: the first two)"},
        {"--station ID", "only entries that this station has seen"}},
       "redtag-hub list\nredtag-hub list --state conflict",
       in_office<run_list>},
      {"show",
       "Show one entry and its history on every station",
       {kKeyWord,
        {"--raw", "print the record's exact bytes and nothing more"},
        {"--page FILE", "save the page's image as this file"}},
       "redtag-hub show 3fa9 --raw > fix.json",
       in_office<run_show>},
      {"redrive",
       "File a correction at once, and close its entry on every station",
       {{"[KEY]", kKeyWord.help},
        {"[FILE]", "the corrected record or records; - is standard input"},
        {"--all", "try every open entry again, unchanged, under today's rules"},
        {"--dry-run", "with --all: only say what would pass"},
        kRulesOption,
        kReasonOption,
        kByOption},
       "redtag-hub redrive 3fa9 fix.json --reason 'the card says 24'",
       in_office<run_redrive>},
      {"accept",
       "File an entry's record as written, marked as an override of the rules",
       {kKeyWord, kNeededReason, kByOption},
       "redtag-hub accept 3fa9 --reason 'chapter 5 is right for this inspection'",
       in_office<run_accept>},
      {"dismiss",
       "Close an entry without filing anything",
       {kKeyWord, kNeededReason, kByOption},
       "redtag-hub dismiss 3fa9 --reason 'a cover sheet'",
       in_office<run_dismiss>},
      {"settle",
       "Choose between corrections that disagree",
       {kKeyWord,
        {"--keep N", "the correction's number in `show`", true},
        kNeededReason,
        kByOption},
       "redtag-hub settle 3fa9 --keep 2 --reason 'checked against the card'",
       in_office<run_settle>},
      {"amend",
       "Supersede or recall a ledger line that is wrong",
       {{"LINE", "its number in `ledger`"},
        {"[FILE]", "the record that supersedes it; - is standard input"},
        {"--recall", "take it out, with nothing in its place"},
        {"--restore", "make it live again"},
        kRulesOption,
        kNeededReason,
        kByOption},
       "redtag-hub amend 1207 fix.json --reason 'misread tail'",
       in_office<run_amend>},
      {"ledger",
       "Print the fleet's live lines, or the feed of changes",
       {{"--after CURSOR", "every filing and amendment since this cursor; 0 for all"},
        {"--key KEY", "only the live lines under this ledger key"}},
       "redtag-hub --json ledger --after 1207",
       in_office<run_ledger>},
      {"trail",
       "Print what people have done at the hub",
       {},
       "redtag-hub trail",
       in_office<run_trail>},
  };
}

}  // namespace redtag::hub
