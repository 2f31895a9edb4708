#include "tests/faults/harm.hpp"
#include "tests/support/trials.hpp"

namespace redtag::testing {
namespace {

constexpr std::size_t kPage = 4096;

// Flips and truncations. Page headers and LMDB's commit records are a small part of a file, and
// where it does the most harm, so they get more than their share.
std::string damage_at_random(std::string bytes, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](std::size_t limit) { return static_cast<std::size_t>(random() % limit); };
  const auto flip = [&](std::size_t at) {
    *as_unsigned(&bytes[at]) ^= static_cast<unsigned char>(1U << below(8));
  };
  const auto page_start = [&](std::size_t pages) { return below(pages) * kPage; };
  const std::size_t kind = below(10);
  if (kind < 3) {
    flip(below(bytes.size()));
  } else if (kind < 5) {
    const std::size_t page = page_start(bytes.size() / kPage);
    flip(page + below(32));
  } else if (kind < 6) {
    const std::size_t page = page_start(2);
    flip(page + below(152));
  } else if (kind < 8) {
    for (std::size_t flips = 2 + below(30); flips > 0; --flips) flip(below(bytes.size()));
  } else {
    bytes.resize(below(bytes.size()));
  }
  return bytes;
}

// What `status` says of the history, without what it says of the disk.
std::string history_in(std::string_view status) {
  std::string history;
  for (const Json& row : rows_of(status)) {
    for (const Json& member : row.members()) {
      if (!member.key().ends_with("_bytes")) history += member.print();
    }
  }
  return history;
}

// An entry that was carried past the anchor gets a new place in the listing.
std::multiset<std::string_view> lines_in(std::string_view text) {
  std::multiset<std::string_view> lines;
  while (!text.empty()) lines.insert(take_line(text));
  return lines;
}

class RandomDamage : public ::testing::Test {
 protected:
  // Every kind of event, small blocks and large, freed history, and a halt with records waiting.
  RandomDamage() {
    feed(station_, cards(1, 600, 100));
    for (std::uint64_t box = 0; box < 6; ++box)
      feed(station_, dense_cards(1000 + box * 200, box * box * 4 + 1));
    feed(station_, cards(3001, 80, 4) + "\xFF not JSON\n");
    free_some_history(station_);
    station_.row({"halt", "--reason", "dirty glass"});
    feed(station_, cards(4001, 40, 8), 3);
    station_.row({"resume", "--reason", "cleaned"});
    feed(station_, cards(3001, 30, 4));
    const std::vector<Json> entries = station_.rows({"list"});
    const auto key = [&](std::size_t index) { return entries.at(index)["quarantine_key"].text(); };
    station_.row({"dismiss", key(7), "--reason", "a cover sheet"});
    station_.row({"redrive", key(8), "-"}, card(5000));
    station_.row({"halt", "--reason", "end of the shift"});
    feed(station_, cards(6001, 5), 3);

    readings_ = {{"status", "--json"},
                 {"list", "--state", "all", "--json"},
                 {"ledger", "--json"},
                 {"ledger", "--key", "WO-3002:N512DL", "--json"},
                 {"show", key(0), "--raw"},
                 {"show", key(8), "--json"},
                 {"export"},
                 {"verify", "--json"}};
    for (const Arguments& reading : readings_) truth_[reading] = read(reading).out;
    copy(station_.data(), sound_.path());
  }

  // Each command meets the damage by itself.
  Finished read(const Arguments& reading) const {
    remove(station_.data() / "damage");
    Finished finished = station_.run(reading);
    if (reading[0] == "status") finished.out = history_in(finished.out);
    return finished;
  }

  // Returns whether `verify` reported it.
  bool expect_truth_or_a_report() const {
    bool reported = false;
    Finished finished;
    for (const Arguments& reading : readings_) {
      finished = read(reading);
      const std::string& truth = truth_.at(reading);
      if (finished.status == 0) {
        EXPECT_EQ(finished.out, truth) << reading[0] << " gave wrong evidence";
      } else {
        reported = true;
        EXPECT_TRUE(finished.status == 1 && mentions(finished.err, "redtag salvage"))
            << reading[0] << " ended with " << finished.status << ": " << finished.err;
        EXPECT_TRUE(truth.starts_with(finished.out)) << reading[0] << " gave wrong evidence";
      }
    }
    EXPECT_EQ(finished.status != 0, reported) << "verify missed what another command met";
    return reported;
  }

  // Damage to LMDB's list of free pages shows only once it has been written to.
  bool takes_more_records() const {
    for (std::uint64_t box = 0; box < 2; ++box) {
      const Finished more =
          station_.run({"submit", "--quiet", "-"}, dense_cards(7000 + box * 100, 1 + box * 60));
      if (more.status == 3) continue;
      EXPECT_TRUE(ends_with(more, 1, "redtag salvage"));
      return false;
    }
    return station_.run({"verify"}).status == 0;
  }

  // Returns how many events were lost.
  std::uint64_t expect_salvage_to_give_what_it_says() const {
    const std::string damaged = store_of(station_);
    const Json report = station_.row({"salvage"});
    EXPECT_TRUE(contents_of(report["kept"].text()) == damaged);
    auto readable = events_in(truth_.at({"export"}));
    const std::uint64_t head = readable.rbegin()->first;
    EXPECT_GE(report["sequence"].number(), head);
    for (const Json& loss : report["lost"].elements()) {
      readable.erase(readable.lower_bound(loss["first"].number()),
                     readable.upper_bound(loss["last"].number()));
    }
    auto rebuilt = events_in(station_.run({"export"}).out);
    rebuilt.erase(rebuilt.upper_bound(head), rebuilt.end());
    EXPECT_TRUE(rebuilt == readable) << report.print();
    expect_nothing_made_up(report["lost_events"].number() == 0);
    EXPECT_EQ(station_.row({"verify"})["received"].number(), report["received"].number());
    EXPECT_EQ(station_.row({"gate"}, {}, 3)["halt"]["cause"].text(), "end of the shift");
    return report["lost_events"].number();
  }

  void expect_nothing_made_up(bool whole) const {
    const Arguments& list = readings_.at(1);
    const Arguments& ledger = readings_.at(2);
    std::map<std::string, std::uint64_t> seen;
    for (const Json& entry : rows_of(truth_.at(list)))
      seen[entry["quarantine_key"].text()] = entry["seen_count"].number();
    const std::string entries = station_.run(list).out;
    for (const Json& entry : rows_of(entries)) {
      EXPECT_LE(entry["seen_count"].number(), seen[entry["quarantine_key"].text()]);
    }
    std::set<std::string> unfiled;
    for (const Json& line : rows_of(truth_.at(ledger))) unfiled.insert(line["record"].print());
    const std::string lines = station_.run(ledger).out;
    for (const Json& line : rows_of(lines)) EXPECT_EQ(unfiled.erase(line["record"].print()), 1U);
    EXPECT_TRUE(!whole ||
                (lines_in(entries) == lines_in(truth_.at(list)) && lines == truth_.at(ledger)));
  }

  StationProgram station_{kNeverHalt};
  Scratch sound_;
  std::vector<Arguments> readings_;
  std::map<Arguments, std::string> truth_;
};

TEST_F(RandomDamage, IsHarmlessOrReportedAndSalvaged) {
  std::map<std::string, std::uint64_t> outcomes;
  const std::string sound = store_of(station_);
  for (std::uint64_t trial = 0; trial < trial_count(12); ++trial) {
    SCOPED_TRACE(fmt::format("REDTAG_SEED={}", first_seed() + trial));
    remove_all(station_.data());
    copy(sound_.path(), station_.data());
    overwrite_store(station_, damage_at_random(sound, first_seed() + trial));
    const bool at_once = expect_truth_or_a_report();
    if (!at_once && takes_more_records()) {
      ++outcomes["harmless"];
      continue;
    }
    ++outcomes[at_once ? "reported at once" : "reported after further commits"];
    ++outcomes[expect_salvage_to_give_what_it_says() == 0 ? "salvaged whole"
                                                          : "salvaged with a loss"];
  }
  for (const auto& [outcome, count] : outcomes) fmt::print("{:6} {}\n", count, outcome);
}

}  // namespace
}  // namespace redtag::testing
