#include <gmock/gmock.h>

#include "hub/decisions/decisions.hpp"
#include "hub/oversight/alerts.hpp"
#include "hub/oversight/notifier.hpp"
#include "hub/oversight/verify.hpp"
#include "hub/trust/enrolment.hpp"
#include "tests/hub/rig.hpp"

namespace redtag::hub {
namespace {

class Tampering : public HubTest {
 protected:
  Tampering() {
    Scribe bay = enrolled("bay");
    bay.accept(card(1));
    bay.quarantine(bad_card(2));
    bay.correct(bad_card(2), card(2));
    bay.write(Halted{"h", kAnn});
    deliver({bay.batch()});
    set_standing(hub, 1, Standing::recalled, kAnn, [](const Fill&) {});
  }

  Path copy_of_hub() {
    Path copy = scratch / std::to_string(++copies);
    std::filesystem::copy(hub.folder.root, copy, std::filesystem::copy_options::recursive);
    return copy;
  }

  int copies = 0;
};

TEST_F(Tampering, WithAnyRowOfTheRecordsIsFound) {
  Strings changes{"UPDATE lines SET record = replace(record, '24', '25')",
                  "UPDATE lines SET standing = 'live'",
                  "UPDATE entries SET seen_count = 2",
                  "UPDATE evidence SET payload = x'7b7d'",
                  "UPDATE amendments SET person = 'bo'",
                  "UPDATE block_bytes SET bytes = zeroblob(100) WHERE block = 4",
                  "UPDATE blocks SET signed_batch = '' WHERE station = 'bay'",
                  "UPDATE blocks SET folded = 0 WHERE station = 'bay' AND sequence = 6",
                  "UPDATE blocks SET station = 'other' WHERE station = 'bay' AND sequence = 3",
                  "DELETE FROM blocks WHERE station = 'bay' AND sequence = 1",
                  "DELETE FROM blocks WHERE station = 'bay' AND sequence = 6",
                  "DELETE FROM blocks WHERE id = (SELECT max(id) FROM blocks)"};
  for (const char* table :
       {"block_bytes", "lines", "amendments", "ledger_fields", "entries", "evidence", "holdings",
        "entry_events", "corrections", "corrected_lines", "rule_sets", "rule_changes"}) {
    changes.push_back(fmt::format("DELETE FROM {}", table));
  }
  for (const std::string& change : changes) {
    Hub copy(copy_of_hub(), clock);
    Sqlite(copy.folder.database()).run_script(change);
    EXPECT_TRUE(fails_with(Fault::damaged, "", [&] { verify(copy, [](const Fill&) {}); }))
        << change;
  }
}

// Whatever tables there are: each column of the newest row changed, and that row removed.
TEST_F(Tampering, WithTheNewestRowOfAnyTableIsFound) {
  Scribe dock = enrolled("dock");
  dock.quarantine(bad_card(7));
  dock.quarantine(bad_card(8));
  deliver({dock.batch(0, 1), dock.status(), dock.message(Channel::journal, "junk")});
  deliver({dock.batch(2, 4, true)});
  dismiss(hub, key_of(bad_card(7)).hex(), kAnn, [](const Fill&) {});
  acknowledge_alert(hub, current_alerts(hub).back().id, kAnn);
  Notifier(hub).step();
  // The newest block adds to no other table, so only a seal can miss it.
  dock.write(Halted{"h", kAnn});
  deliver({dock.batch(4)});

  Hub copy(copy_of_hub(), clock);
  Sqlite sql(copy.folder.database());
  sql.run_script("PRAGMA synchronous = OFF");
  const auto found = [&] {
    return fails_with(Fault::damaged, "", [&] { verify(copy, [](const Fill&) {}); });
  };
  Strings tried;
  for (const std::string& table :
       sql.all<std::string>("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
    const auto columns = sql.all<std::pair<std::string, std::string>>(
        "SELECT name, type FROM pragma_table_info(?)", table);
    const std::string newest =
        fmt::format("WHERE {0} = (SELECT max({0}) FROM {1})", columns[0].first, table);
    Strings changes{fmt::format("DELETE FROM {} {}", table, newest)};
    for (const auto& [column, type] : columns) {
      // Which command closes an entry on a station is neither evidence nor a decision.
      if (column == "close_command") continue;
      changes.push_back(fmt::format("UPDATE {0} SET {1} = CAST({1} {2} AS {3}) {4}", table, column,
                                    type == "INTEGER" ? "+ 1000" : "|| 'x'", type, newest));
    }
    sql.run_script(fmt::format(
        "DROP TABLE IF EXISTS temp.kept; CREATE TEMP TABLE kept AS SELECT * FROM {}", table));
    if (sql.number("SELECT count(*) FROM kept") == 0) continue;
    for (const std::string& change : changes) {
      sql.run_script(change);
      EXPECT_TRUE(found()) << change;
      sql.run_script(fmt::format("DELETE FROM {0}; INSERT INTO {0} SELECT * FROM kept", table));
    }
    ASSERT_FALSE(found()) << "after putting back " << table;
    tried.push_back(table);
  }
  EXPECT_THAT(tried,
              ::testing::IsSupersetOf({"blocks", "lines", "amendments", "evidence", "corrections",
                                       "stations", "station_keys", "commands", "rejections",
                                       "acknowledged_alerts", "alerts", "seals"}));
}

TEST_F(Tampering, WithTheEndOfTheTrailIsFoundAndStaysFound) {
  revoke(hub, "bay", kAnn);
  Sqlite(hub.folder.database())
      .run_script(
          "DELETE FROM block_bytes WHERE block = (SELECT max(id) FROM blocks);"
          "DELETE FROM blocks WHERE id = (SELECT max(id) FROM blocks);"
          "UPDATE stations SET revoked = 0");
  // The hub's own later writes to those rows must not make them look right.
  set_groups(hub, "bay", {"north"}, kAnn);
  EXPECT_TRUE(fails_with(Fault::damaged, "not by the hub: blocks, stations", [&] {
    remembering_failure(hub.folder, [&] { verify(hub, [](const Fill&) {}); });
  }));
  EXPECT_EQ(current_alerts(hub).at(0).kind, "chain_broken");
  ends_sound = false;
}

TEST_F(Tampering, ByATriggerInTheFileDoesNotRun) {
  Sqlite(hub.folder.database())
      .run_script(
          "CREATE TRIGGER extra AFTER INSERT ON blocks BEGIN DELETE FROM station_keys; END");
  set_groups(hub, "bay", {"north"}, kAnn);
  EXPECT_EQ(hub.database.stations.keys("bay").size(), 1U);
}

TEST_F(Tampering, ANewerEmptiedOrMissingDatabaseIsRefused) {
  const Folder copy{copy_of_hub()};
  const auto open = [&] { const Hub opened(copy.root, clock); };
  Sqlite(copy.database()).run_script("PRAGMA user_version = 2");
  EXPECT_TRUE(fails_with(Fault::newer, "upgrade", open));
  replace_file(copy.database(), "");
  EXPECT_TRUE(fails_with(Fault::damaged, "backup", open));
  std::filesystem::remove(copy.database());
  EXPECT_TRUE(fails_with(Fault::damaged, "backup", open));
}

}  // namespace
}  // namespace redtag::hub
