#include "hub/core/decisions.hpp"
#include "hub/core/verify.hpp"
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
