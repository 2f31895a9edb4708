#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <set>

#include "tests/station/bench.hpp"

namespace redtag::testing {
namespace {

constexpr Policy kSmallPolicy{.window = 12, .threshold = {500'000'000}, .poison_limit = 3};

// A record whose meaning the model knows without parsing it.
struct Known {
  std::string payload;
  // Empty for a bad record.
  std::string line;
  PageHash page;

  std::string key() const { return quarantine_key(payload, page).hex(); }
};

// The design's behaviour, written as plainly as possible.
struct Model {
  struct Quarantined {
    std::string payload;
    std::string state = "open";
    std::uint64_t seen = 0;
    std::uint64_t failed = 0;
    std::string closed_by{};

    bool closed() const { return state == "redriven" || state == "dismissed"; }
    void escalate() {
      if (state == "open" && std::max(seen, failed) > kSmallPolicy.poison_limit)
        state = "escalated";
    }
  };

  std::map<std::string, std::uint64_t> counts;
  std::uint64_t received = 0;
  std::map<std::string, Quarantined> entries;
  // The first spelling of each line, in the order of filing.
  std::set<std::string> lines;
  std::vector<std::string> ledger;
  std::deque<bool> window;
  std::deque<Known> held;
  bool halted = false;
  std::uint64_t ignore_rate = 0;

  bool file(const Known& record) {
    const bool is_new = lines.insert(record.line).second;
    if (is_new) ledger.push_back(record.payload);
    return is_new;
  }

  std::string judge(const Known& record) {
    const bool bad = record.line.empty();
    bool repeat = false;
    bool closed = false;
    if (bad) {
      Quarantined& entry =
          entries.try_emplace(record.key(), Quarantined{record.payload}).first->second;
      repeat = ++entry.seen > 1;
      closed = entry.closed();
      entry.escalate();
    } else {
      repeat = !file(record);
    }
    if (ignore_rate > 0) {
      --ignore_rate;
    } else if (!closed && !(repeat && !record.page.empty())) {
      window.push_back(bad);
      if (window.size() > kSmallPolicy.window) window.pop_front();
      halted = std::ranges::count(window, true) > 6;
    }
    std::string verdict = bad ? "quarantined" : repeat ? "duplicate" : "accepted";
    ++counts[verdict];
    return verdict;
  }

  std::string submit(const Known& record) {
    ++received;
    if (!halted) return judge(record);
    held.push_back(record);
    return "held";
  }

  void resume(std::uint64_t ignore) {
    if (!halted) return;
    halted = false;
    window.clear();
    ignore_rate = ignore;
    for (; !held.empty() && !halted; held.pop_front()) judge(held.front());
  }

  std::string redrive(Quarantined& entry, const Known& correction) {
    if (entry.closed()) {
      const bool same = entry.state == "redriven" && entry.closed_by == correction.line;
      return same ? "already_committed" : "refused";
    }
    if (correction.line.empty()) {
      ++entry.failed;
      entry.escalate();
      return "invalid";
    }
    file(correction);
    entry.state = "redriven";
    entry.closed_by = correction.line;
    return "committed";
  }
};

class RandomOperations : public ::testing::TestWithParam<unsigned> {
 protected:
  std::uint64_t pick(std::uint64_t choices) { return random_() % choices; }

  Known any_record(const PageHash& page) {
    const std::uint64_t order = pick(25);
    switch (pick(6)) {
      case 0: return {bad_card(order), "", page};
      case 1: return {fmt::format("{{\xff\"broken{}", order), "", page};
      case 2: return {card(order, 24, "bac-27-dfr-12"), fmt::format("{} BAC", order), page};
      case 3: return {card(order, 24, "MS20470-4-12"), fmt::format("{} MS", order), page};
      default: return {card(order), fmt::format("{} BAC", order), page};
    }
  }

  void submit() {
    const PageHash page = pick(3) == 0 ? PageHash{sha256({std::to_string(pick(2))})} : PageHash{};
    std::string lines;
    std::vector<std::string> expected;
    for (std::uint64_t left = 1 + pick(8); left > 0; --left) {
      const Known record = any_record(page);
      lines += record.payload + '\n';
      expected.push_back(model_.submit(record));
    }
    std::vector<std::string> verdicts;
    for (const Json& row : bench_.submit(lines, page)) verdicts.push_back(row["verdict"].text());
    ASSERT_EQ(verdicts, expected);
  }

  template <typename Operation>
  static std::string outcome_of(Operation operation) {
    try {
      return operation()["outcome"].text();
    } catch (const Error& error) {
      return std::string(name_of(error.fault()));
    }
  }

  void settle_an_entry() {
    if (model_.entries.empty()) return;
    auto chosen = std::next(model_.entries.begin(), static_cast<int>(pick(model_.entries.size())));
    const std::string& key = chosen->first;
    Model::Quarantined& entry = chosen->second;
    if (pick(4) > 0) {
      const Known correction = any_record({});
      ASSERT_EQ(outcome_of([&] { return bench_.redrive(key, correction.payload); }),
                model_.redrive(entry, correction));
      return;
    }
    const std::string expected = !entry.closed()              ? "dismissed"
                                 : entry.state == "dismissed" ? "already_dismissed"
                                                              : "refused";
    ASSERT_EQ(outcome_of([&] { return bench_.ask("dismiss", Bench::signed_for(key)); }), expected);
    if (!entry.closed()) entry.state = "dismissed";
  }

  void resume() {
    const std::uint64_t ignore = pick(3) == 0 ? pick(20) : 0;
    bench_.perform("resume",
                   fmt::format(R"({{"by":"ana","reason":"r","ignore_rate":{}}})", ignore));
    model_.resume(ignore);
  }

  void compare_status() {
    const Json status = bench_.ask("status");
    ASSERT_EQ(status["state"].text(), model_.halted ? "halted" : "scanning");
    ASSERT_EQ(status["received"].number(), model_.received);
    ASSERT_EQ(status["held"].number(), model_.held.size());
    for (const auto& [verdict, count] : model_.counts) ASSERT_EQ(status[verdict].number(), count);
    const auto is_open = [](const auto& keyed) { return !keyed.second.closed(); };
    ASSERT_EQ(status["open_entries"].number(), std::ranges::count_if(model_.entries, is_open));
  }

  void compare_everything() {
    ASSERT_EQ(bench_.perform("list", R"({"state":"all"})").size(), model_.entries.size());
    for (const auto& [key, entry] : model_.entries) {
      const Json shown = bench_.show(key);
      EXPECT_EQ(shown.bytes("payload"), entry.payload);
      EXPECT_EQ(shown["state"].text(), entry.state);
      EXPECT_EQ(shown["seen_count"].number(), entry.seen);
    }
    const std::vector<Json> ledger = bench_.perform("ledger");
    ASSERT_EQ(ledger.size(), model_.ledger.size());
    for (std::size_t index = 0; index < ledger.size(); ++index) {
      EXPECT_EQ(ledger[index]["record"].print(), Json::parse(model_.ledger[index]).print());
    }
    EXPECT_TRUE(bench_.ask("verify")["ok"].flag_or());
  }

  std::mt19937_64 random_{GetParam()};
  Bench bench_{kSmallPolicy};
  Model model_;
};

TEST_P(RandomOperations, KeepThePromises) {
  for (int step = 0; step < 300 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    const std::uint64_t choice = pick(20);
    if (choice < 9) {
      submit();
    } else if (choice < 13) {
      settle_an_entry();
    } else if (choice < 17) {
      resume();
    } else if (choice < 18) {
      bench_.perform("halt", Bench::kSigned);
      model_.halted = true;
    } else {
      bench_.restart();
    }
    compare_status();
  }
  compare_everything();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomOperations, ::testing::Range(1U, 9U));

}  // namespace
}  // namespace redtag::testing
