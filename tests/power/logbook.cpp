#include "tests/power/logbook.hpp"

namespace redtag::testing {

std::string output_of(const Arguments& command) {
  Finished finished = run(command);
  require(finished.status == 0, "`{}` ended with {}: {}{}", command.back(), finished.status,
          finished.err, shortened(finished.out, 1000));
  return std::move(finished.out);
}

std::string Delivery::text() const {
  std::string lines;
  for (const std::string& record : records) lines += record + '\n';
  return lines;
}

std::uint64_t Logbook::read_export(const Path& file) {
  const std::string lines = output_of({"zstd", "-dc", file});
  std::string_view rest = lines;
  if (rest.empty()) return 0;
  std::uint64_t sequence = Json::parse(rest.substr(0, rest.find('\n')))["seq"].number();
  require(sequence <= events() + 1, "events {} to {} are nowhere", events() + 1, sequence - 1);
  for (; !rest.empty(); ++sequence) {
    const std::string_view line = take_line(rest);
    if (sequence > events()) take(Json::parse(events_.emplace_back(line)));
    require(line == events_.at(sequence - 1), "event {} has changed", sequence);
  }
  return sequence - 1;
}

void Logbook::take(const Json& event) {
  const std::string kind = event["kind"].text();
  if (kind == "accepted" || kind == "duplicate") {
    ledger_keys_.insert(event["ledger_key"].text());
    take_scan(event, kind);
  } else if (kind == "quarantined" || kind == "seen_again") {
    ++seen_counts_[event["quarantine_key"].text()];
    take_scan(event, "quarantined");
  } else if (kind == "held") {
    held_.insert(event["seq"].number());
    take_scan(event, kind);
  } else if (kind == "redriven" || kind == "dismissed" || kind == "halted" || kind == "resumed") {
    for (const Json& filed : event["records"].elements()) {
      ledger_keys_.insert(filed["ledger_key"].text());
    }
    const std::pair decision(event["reason"].text(), event["quarantine_key"].text_or());
    require(journalled_decisions_.insert(decision).second, "{} was done twice", decision.first);
  }
}

void Logbook::take_scan(const Json& event, const std::string& verdict) {
  const std::string job = event["job"].text();
  const std::uint64_t line = event["line"].number();
  Delivery& delivery = deliveries.at(job);
  require(event.bytes("payload") == delivery.records.at(line - 1), "{} line {} has other bytes",
          job, line);
  ++counts_[verdict];
  if (const Json waited_at = event["held"]) {
    require(held_.erase(waited_at.number()) == 1, "{} line {} was judged twice", job, line);
    --counts_["held"];
    return;
  }
  require(line == delivery.journalled.size() + 1, "{} line {} was taken after line {}", job, line,
          delivery.journalled.size());
  delivery.journalled.push_back(verdict);
}

void Logbook::require_all_that_was_reported() const {
  for (const auto& [job, delivery] : deliveries) {
    for (std::size_t at = 0; at < delivery.reported.size(); ++at) {
      require(at < delivery.journalled.size() && delivery.journalled[at] == delivery.reported[at],
              "lost: {} line {} was reported as {}", job, at + 1, delivery.reported[at]);
    }
  }
  for (const auto& decision : decisions) {
    require(journalled_decisions_.contains(decision), "lost: {} was reported as done",
            decision.first);
  }
}

void Logbook::require_all_that_was_insisted_on() const {
  for (const auto& [job, delivery] : deliveries) {
    require(!delivery.insisted_on || delivery.journalled.size() == delivery.records.size(),
            "lost: {} was never taken whole", job);
  }
}

void Logbook::require_counts(const Json& verified) const {
  for (const char* verdict : {"accepted", "duplicate", "quarantined", "held"}) {
    const std::uint64_t count = counts_.contains(verdict) ? counts_.at(verdict) : 0;
    require(verified[verdict].number() == count, "{} is {}, not {}", verdict,
            verified[verdict].number(), count);
  }
}

void Logbook::require_at_hub(const Fleet& fleet) const {
  std::multiset<std::string> filed;
  for (const Json& line : fleet.rows({"ledger"})) filed.insert(line["ledger_key"].text());
  require(std::ranges::equal(filed, ledger_keys_), "the hub's {} ledger lines are not the {} filed",
          filed.size(), ledger_keys_.size());
  std::map<std::string, std::uint64_t> seen;
  for (const Json& entry : fleet.rows({"list", "--state", "all"})) {
    seen[entry["quarantine_key"].text()] = entry["seen_count"].number();
  }
  require(seen == seen_counts_, "the hub's seen-counts are not exact");
}

}  // namespace redtag::testing
