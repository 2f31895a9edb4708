#include "agent/cli/commands.hpp"
#include "agent/cli/inputs.hpp"
#include "agent/operations/causes.hpp"
#include "agent/protocol/entry_report.hpp"

namespace redtag {
namespace {

constexpr std::uint64_t kInvalidShown = 20;
constexpr std::size_t kCausesShown = 5;

// What a station would make of one file, without a store.
class Trial {
 public:
  Trial(const Config& config, std::string_view file) : config_(config), file_(file) {}

  const Judgement& judge(const Record& record) {
    judgement_ = record.oversize ? Judgement{{too_large(*record.oversize)}}
                                 : config_.rules.judge(record.json(), document_);
    ++records_;
    if (!judgement_.valid()) {
      ++invalid_;
      causes_.add(judgement_.violations, std::to_string(record.line));
    }
    if (judgement_.skipped.empty()) slide_window(record.line);
    return judgement_;
  }

  std::uint64_t invalid() const { return invalid_; }

  void report(JsonWriter& json) const {
    json.text("file", file_).number("records", records_).number("invalid", invalid_);
    json.real("violation_rate", share(invalid_, records_));
    json.real("peak_window_rate", share(peak_, config_.policy.window)).array("causes");
    for (const Causes::Group& group : causes_.commonest_first()) {
      json.object().text("location", group.location).text("code", group.code);
      json.text("cause", group.cause).number("records", group.count).end_object();
    }
    json.end_array();
    if (halt_cause_) json.number("halts_at_line", halt_line_).text("halt_cause", *halt_cause_);
  }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines{fmt::format("{}: {} of {} invalid ({:.1f}%).", file_,
                                               with_commas(invalid_), counted(records_, "record"),
                                               100 * share(invalid_, records_))};
    for (const Causes::Group& group : causes_.commonest_first()) {
      if (lines.size() > kCausesShown) break;
      lines.push_back(fmt::format("{:>9}  {} (first at line {})", with_commas(group.count),
                                  located_cause({group.location, "", group.cause, ""}),
                                  group.example));
    }
    if (halt_cause_) {
      lines.push_back(
          fmt::format("A station would halt at line {}: {}.", halt_line_, *halt_cause_));
    } else if (invalid_ > 0) {
      lines.emplace_back("A station would not halt.");
    }
    if (peak_ > 0) {
      lines.push_back(fmt::format(
          "Its worst window of {} has {}: halt.threshold is {}, and {} would pass.",
          config_.policy.window, counted(peak_, "violation"), config_.policy.threshold.share(),
          std::ceil(1e6 * share(peak_, config_.policy.window) - 1e-6) / 1e6));
    }
    return lines;
  }

 private:
  static double share(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  }

  void slide_window(std::uint64_t line) {
    if (!window_.add(config_.policy, judgement_.violations, judgement_.coerced)) return;
    peak_ = std::max(peak_, window_.strikes(Strike::violation));
    if (halt_cause_) return;
    halt_cause_ = window_.halt_cause(config_.policy);
    halt_line_ = line;
  }

  const Config& config_;
  std::string_view file_;
  Document document_;
  Judgement judgement_;
  std::uint64_t records_ = 0;
  std::uint64_t invalid_ = 0;
  Causes causes_;
  Window window_;
  std::uint64_t peak_ = 0;
  std::optional<std::string> halt_cause_;
  std::uint64_t halt_line_ = 0;
};

void add_check_row(std::string& rows, std::string_view file, const Record& record,
                   const Judgement& judgement) {
  JsonWriter json(rows);
  json.object().number("line", record.line).flag("valid", judgement.valid()).text("file", file);
  json.text_if_any("skipped_as", judgement.skipped);
  if (!judgement.coerced.empty()) json.texts("coerced", judgement.coerced);
  report_violations(json, judgement.violations);
  json.end_line();
}

bool check_file(const Arguments& arguments, const Config& config, const std::string& file,
                Output& output) {
  const bool summary_only = arguments.has("summary");
  Trial trial(config, file);
  std::string rows;
  const bool whole =
      each_batch(arguments, file, config.formats, output, [&](const RecordBatch& batch) {
        for (std::string_view rest = batch.bytes(); !rest.empty();) {
          const Record record = RecordBatch::take(rest);
          const Judgement& judgement = trial.judge(record);
          if (summary_only) continue;
          if (output.json()) add_check_row(rows, file, record, judgement);
          if (rest.empty() || rows.size() > RecordBatch::kFullBytes / 16) {
            output.bytes(rows);
            rows.clear();
          }
          if (output.json() || trial.invalid() > kInvalidShown) continue;
          for (const Violation& violation : judgement.violations) {
            output.say(fmt::format("{}:{}: {}", file, record.line, violation.message));
          }
        }
      });
  if (!whole) return false;

  if (summary_only && output.json()) {
    output.bytes(json_object([&](JsonWriter& json) { trial.report(json); }) + "\n");
  } else {
    for (const std::string& line : trial.summary())
      output.json() ? output.warn(line) : output.say(line);
  }
  return trial.invalid() == 0;
}

}  // namespace

int run_check(const Arguments& arguments) {
  Config config = config_of(arguments);
  if (arguments.has("rules"))
    config.rules = config.formats.rules = load_rules(arguments.text("rules"), config.data);
  Output output(arguments.has("json"));
  bool valid = true;
  for (const std::string& file : arguments.all("FILE")) {
    valid = check_file(arguments, config, file, output) && valid;
  }
  return valid ? kExitDone : kExitFailed;
}

}  // namespace redtag
