#include "agent/cli/commands.hpp"
#include "agent/service/agent.hpp"

namespace redtag {
namespace {

constexpr Option kFiles{"FILE...", "files of records; - is standard input"};
constexpr Option kFormat{"--format F",
                         "jsonl, json, csv or tesseract (default: by the file's name)"};
constexpr Option kKey{"KEY", "a quarantine key, or a unique start of one"};
constexpr Option kBy{"--by NAME", "who is doing this (default: the login name)"};
constexpr Option kReason{"--reason TEXT", "why; it is journalled", true};

int run_run(const Arguments& arguments) {
  run_agent([&] { return config_of(arguments); });
  return kExitDone;
}

Program program() {
  return {
      "redtag",
      "Validates scanned maintenance records, quarantines the failures, and stops the scanner when "
      "they spike.",
      {{"--config FILE", "the configuration (default: $REDTAG_CONFIG, or /etc/redtag/redtag.json)"},
       {"--data DIR", "the station's data folder"},
       {"--json", "print one JSON object a line"}},
      {{"check",
        "Judge records without storing anything",
        {kFiles,
         {"--rules FILE", "the rule set to try: a file, mro-basic or part145"},
         kFormat,
         {"--summary", "only the violation rate, the causes and where it would halt"}},
        "redtag check scans.jsonl\nredtag check --rules part145 --summary scans.jsonl",
        run_check},
       {"submit",
        "Take records: file the valid ones and quarantine the rest",
        {kFiles,
         {"--page IMAGE", "the page that the records were read from"},
         {"--page-hash HEX", "or its SHA-256"},
         {"--job ID", "the scan job, kept with each record"},
         kFormat,
         {"--quiet", "print no verdicts"}},
        "redtag submit --job box-12 --page card.png card.json\nocr | redtag --json submit -",
        run_submit},
       {"status",
        "Show the station's state and counts",
        {{"--watch", "keep it up to date until interrupted"}},
        "redtag status --json\nredtag status --watch",
        run_status},
       {"list",
        "List the quarantine, oldest first",
        {{"--state S", "open, escalated, redriven, dismissed or all (default: open and escalated)"},
         {"--field NAME", "only entries that fail at this field"},
         {"--job ID", "only entries first seen in this job"},
         {"--text TEXT", "only records that contain this, in any letter case"},
         {"--group", "count the entries by cause"}},
        "redtag list --group\nredtag list --field ata_chapter --text N512DL",
        run_list},
       {"show",
        "Show one entry and its history",
        {kKey,
         {"--raw", "print the record's exact bytes and nothing more"},
         {"--page FILE", "also save the page's image there"}},
        "redtag show 3fa9\nredtag show 3fa9 --raw > fix.json",
        run_show},
       {"redrive",
        "File a correction and close its entry",
        {{"[KEY]", kKey.help},
         {"[FILE]", "the corrected record or records; - is standard input"},
         {"--all", "try every open entry again, unchanged, under today's rules"},
         {"--dry-run", "with --all: only say what would pass"},
         kFormat,
         kBy,
         {kReason.usage, kReason.help}},
        "redtag redrive 3fa9 fix.json --reason 'the card says 24'\nredtag redrive --all --dry-run",
        run_redrive},
       {"dismiss",
        "Close an entry without filing anything",
        {kKey, kReason, kBy},
        "redtag dismiss 3fa9 --reason 'a cover sheet'",
        run_dismiss},
       {"halt",
        "Stop the scanner",
        {kReason, kBy},
        "redtag halt --reason 'streaks on the glass'",
        run_halt},
       {"resume",
        "Lift a halt and judge the held records",
        {kReason, kBy, {"--ignore-rate N", "let the next N records through the rate check"}},
        "redtag resume --reason 'glass cleaned'\n"
        "redtag resume --reason 'a box of old logbooks' --ignore-rate 2000",
        run_resume},
       {"gate",
        "Exit 0 only while scanning is allowed",
        {},
        "while redtag gate >/dev/null; do scan-one-page; done",
        run_gate},
       {"ledger",
        "Print the filed lines, oldest first",
        {{"--key KEY", "only the lines under this ledger key"}},
        "redtag ledger --key WO-8841:N512DL",
        run_ledger},
       {"verify",
        "Check every checksum and the chain",
        {{"[FILE]", "an exported file to check instead of the store"}},
        "redtag verify\nredtag verify journal.redtag",
        run_verify},
       {"export",
        "Write the journal as a portable file",
        {{"[FILE]", "a file or a folder (default: standard output)"}},
        "redtag export /media/stick\nredtag export | zstd -d | jq .kind",
        run_export},
       {"restore",
        "Make this station's store from an export",
        {{"FILE", "the exported file; - is standard input"}},
        "redtag restore /media/stick/hangar-1.redtag",
        run_restore},
       {"salvage",
        "Rebuild a damaged store from what can be read, and keep the damaged file",
        {kBy},
        "redtag salvage",
        run_salvage},
       {"doctor",
        "Check the station, and say how to mend what is wrong",
        {},
        "redtag doctor",
        run_doctor},
       {"ack",
        "Load the ack that `redtag-hub import` wrote",
        {{"FILE", "the ack"}},
        "redtag ack /media/stick/hangar-1.redtag.ack",
        run_ack},
       {"lists add",
        "Store a site list, and print the hash that a rule set names it by",
        {{"FILE", "one value a line, or a CSV file"}, {"--column NAME", "the CSV file's column"}},
        "redtag lists add fleet.csv --column Registration",
        run_lists_add},
       {"run",
        "Run the agent: serve the socket and sync with the hub",
        {},
        "redtag run --config redtag.json",
        run_run}},
      "redtag check scans.jsonl\nredtag submit scans.jsonl\nredtag list --group\n\n"
      "Exit status: 0 done, 1 failed or refused, 2 wrong usage or configuration, 3 done but "
      "halted."};
}

}  // namespace
}  // namespace redtag

int main(int argc, char** argv) { return redtag::run_program(redtag::program(), argc, argv); }
