#include "agent/cli/commands.hpp"
#include "agent/cli/inputs.hpp"
#include "agent/pages/page_store.hpp"
#include "agent/terminal/views.hpp"

namespace redtag {
namespace {

// Of a file's failures. Someone who feeds standard input sees every verdict.
constexpr std::uint64_t kFailuresShown = 10;

PageHash page_of(const Arguments& arguments) {
  if (arguments.has("page") && arguments.has("page-hash")) {
    fail(Fault::usage, "give --page or --page-hash, not both");
  }
  return arguments.has("page-hash") ? parse_page_hash(arguments.text("page-hash")) : PageHash{};
}

std::string view_verdict(std::string_view line) {
  const Json row = Json::parse(line);
  std::string text =
      fmt::format("{}:{}: {}", shown(row["file"]), row["line"].number(), shown(row["verdict"]));
  if (row["ledger_key"]) text += " " + shown(row["ledger_key"]);
  if (row["quarantine_key"]) text += " as " + short_key(row["quarantine_key"]);
  if (const std::uint64_t seen = row["seen_count"].number_or(0); seen > 1) {
    text += fmt::format(", seen {} times", seen);
  }
  return text + '\n' + shown_errors(row);
}

std::string summary_of(const Totals& totals) {
  std::string parts;
  for (const auto& [count, verdict] :
       {std::pair{totals[Outcome::accepted], "accepted"},
        std::pair{totals[Outcome::duplicate], "duplicate"},
        std::pair{totals[Outcome::quarantined] + totals[Outcome::seen_again], "quarantined"},
        std::pair{totals[Outcome::held], "held"}, std::pair{totals[Outcome::refused], "refused"},
        std::pair{totals[Outcome::skipped], "skipped"}}) {
    if (count > 0)
      parts += fmt::format("{} {} {}", parts.empty() ? ":" : ",", with_commas(count), verdict);
  }
  return counted(totals.records(), "record") + parts + ".";
}

class Submitter {
 public:
  explicit Submitter(const Arguments& arguments)
      : console_(arguments), job_(arguments.text("job")), quiet_(arguments.has("quiet")) {
    submission_.source = {.job = job_, .page = page_of(arguments)};
    check_source(submission_.source);
    if (!arguments.has("page")) return;
    page_.emplace(console_.client.config().data, arguments.text("page"));
    submission_.source.page = page_->hash();
    submission_.image = page_->path();
  }

  int run() {
    bool whole = true;
    for (const std::string& name : console_.arguments.all("FILE"))
      whole = submit_file(name) && whole;

    const Totals& totals = submission_.totals;
    if (!quiet_) console_.output.say(summary_of(totals));
    if (!quiet_ && totals[Outcome::quarantined] + totals[Outcome::seen_again] > 0) {
      console_.output.say(
          "See the queue with `redtag list --group`, and one entry with `redtag show KEY`.");
    }
    bool halted = false;
    if (console_.client.has_store()) {
      const Json status = console_.client.ask("gate");
      halted = status["state"].text() == "halted";
      if (halted) console_.output.warn(halt_advice(status));
    }
    if (!whole || totals[Outcome::refused] > 0) return kExitFailed;
    return halted ? kExitHalted : kExitDone;
  }

 private:
  bool submit_file(const std::string& name) {
    FormatOptions options = console_.client.config().formats;
    const Format format = format_of(console_.arguments, name);
    if (format != Format::json_lines && format != Format::json) options.rules = rules_in_force();
    submission_.source.file = name;
    return each_batch(console_.arguments, name, options, console_.output,
                      [&](const RecordBatch& batch) { submit_batch(batch); });
  }

  // Cells are typed by the rules that will judge them, which the hub may have set.
  RuleSet rules_in_force() {
    console_.client.make_store();
    const Json rules = console_.client.ask("rules");
    const RuleSet& configured = console_.client.config().rules;
    if (rules["rules"].hash<RulesHash>() == configured.hash()) return configured;
    return compile_rules(rules.bytes("text"), console_.client.config().data);
  }

  void submit_batch(const RecordBatch& batch) {
    for (submission_.records = batch.bytes(); !submission_.records.empty();) {
      submission_.report = report_wanted();
      try {
        console_.client.make_store();
        console_.client.submit(submission_);
      } catch (const Error& failure) {
        fail(failure.fault(), "{}: stopped at line {}: {}", submission_.source.file,
             RecordBatch::take(submission_.records).line, failure.what());
      }
      print(std::exchange(submission_.verdicts, {}));
    }
  }

  Report report_wanted() const {
    if (quiet_) return Report::refused;
    if (console_.output.json() || submission_.source.file == "-") return Report::all;
    return failures_shown_ < kFailuresShown ? Report::failures : Report::refused;
  }

  void print(std::string_view rows) {
    if (submission_.report == Report::all && console_.output.json()) console_.output.bytes(rows);
    while (!rows.empty()) {
      const std::string_view row = take_line(rows);
      if (row.find(R"(,"verdict":"refused")") != std::string_view::npos) {
        const Json refusal = Json::parse(row);
        console_.output.warn(fmt::format("redtag: {}: line {} is refused. {}",
                                         submission_.source.file, refusal["line"].number(),
                                         refusal["errors"].elements().at(0)["message"].text()));
      } else if (!console_.output.json() &&
                 (submission_.report == Report::all || ++failures_shown_ <= kFailuresShown)) {
        console_.output.bytes(view_verdict(row));
      }
    }
  }

  Console console_;
  std::string job_;
  bool quiet_;
  std::optional<OfferedPage> page_;
  Submission submission_;
  std::uint64_t failures_shown_ = 0;
};

}  // namespace

int run_submit(const Arguments& arguments) { return Submitter(arguments).run(); }

}  // namespace redtag
