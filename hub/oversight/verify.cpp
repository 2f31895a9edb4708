#include "hub/oversight/verify.hpp"

#include <fmt/format.h>

#include "agent/lists/list_store.hpp"
#include "agent/protocol/messages.hpp"
#include "hub/books/books.hpp"
#include "hub/core/page_archive.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

// The signature covers all that comes before, through the chain.
void check_tip(Hub& hub, const StoredBlock& tip, std::vector<PublicKey> keys) {
  for (const std::string& pem : hub.database.stations.keys(tip.station)) {
    keys.insert(keys.begin(), PublicKey::from_pem(pem));
  }
  std::string problem = "it is for another block";
  try {
    const Batch batch = Batch::from(Envelope::open(tip.signed_batch, tip.station, keys));
    if (batch_covers(hub.database, batch.end, tip)) return;
  } catch (const Error& error) {
    problem = tip.signed_batch.empty() ? "it has none" : error.what();
  }
  fail(Fault::damaged, "the history of {} ends at event {} without a valid signature: {}",
       tip.station, number_of(tip.end.sequence), problem);
}

void check_link(Database& database, const StoredBlock& block) {
  if (block.previous == Position{} || block.after_gap) return;
  if (database.blocks.find(block.previous).value_or(StoredBlock{}).folded != 0) return;
  fail(Fault::damaged, "the block of {} that ends at event {} is missing", block.station,
       number_of(block.previous.sequence));
}

struct Checked {
  std::uint64_t blocks = 0;
  std::uint64_t events = 0;
  std::uint64_t waiting = 0;
  std::uint64_t gaps = 0;
  std::uint64_t clashes = 0;
};

Checked fold_again(Database& database, Database& again) {
  Checked checked;
  Books books(again);
  database.blocks.each([&](const StoredBlock& stored) {
    with_block(database, stored, [&](const Block& block) {
      if (stored.folded == 0) {
        ++checked.waiting;
        return;
      }
      check_link(database, stored);
      if (stored.folded != ++checked.blocks) fail(Fault::damaged, "a block has been removed");
      again.blocks.copy(stored);
      books.fold(stored, block);
      checked.events += stored.end.sequence - stored.previous.sequence;
      checked.gaps += stored.after_gap ? 1 : 0;
      checked.clashes += stored.clash.empty() ? 0U : 1U;
    });
  });
  return checked;
}

// Returns how many files the folder has. `each_taken` visits those that it must have.
template <typename Name>
std::uint64_t check_files(const HashFolder<Name>& folder, const auto& each_taken) {
  std::uint64_t files = 0;
  std::uint64_t faults = 0;
  std::string first;
  const auto note = [&](const Name& name, std::string_view fault) {
    if (faults++ == 0) first = fmt::format("{} {}", folder.path_of(name).string(), fault);
  };
  folder.each([&](const Name& name) {
    ++files;
    if (!is_regular_file(folder.path_of(name)) || !folder.is_sound(name)) {
      note(name, "does not have the hash that it is named by");
    }
  });
  each_taken([&](const Name& name) {
    if (!folder.has(name)) note(name, "has been removed");
  });
  if (faults == 0) return files;
  fail(Fault::damaged, "{}; copy it back from a backup ({} in that folder)", first,
       counted(faults, "damaged or missing file"));
}

}  // namespace

void verify(Hub& hub, const Rows& rows) {
  Database& database = hub.database;
  database.read([&] {
    if (const auto damage = database.damage(); !damage.empty()) {
      fail(Fault::damaged, "{} is damaged: {}", hub.folder.database().string(), damage.front());
    }
    const auto trail = database.blocks.furthest(kHubName);
    if (!trail) fail(Fault::damaged, "the hub's own trail has been removed");
    const std::vector<PublicKey> hub_keys = hub.keys.all();
    for (const StoredBlock& tip : database.blocks.tips()) check_tip(hub, tip, hub_keys);

    Database again;
    Checked checked;
    again.write([&] { checked = fold_again(database, again); });
    if (const auto unlike = database.tables_unlike(again); !unlike.empty()) {
      fail(Fault::damaged, "these tables are not what the events add up to: {}",
           fmt::join(unlike, ", "));
    }
    if (const auto broken = database.seals.broken(); !broken.empty()) {
      fail(Fault::damaged, "rows of these tables were changed, but not by the hub: {}",
           fmt::join(broken, ", "));
    }
    const std::uint64_t pages =
        check_files(PageArchive(hub.folder), [&](auto visit) { database.files.each_page(visit); });
    const std::uint64_t lists = check_files(ListStore(hub.folder.root),
                                            [&](auto visit) { database.files.each_list(visit); });
    rows([&](JsonWriter& json) {
      json.flag("ok", true).number("blocks", checked.blocks).number("events", checked.events);
      json.number("waiting_blocks", checked.waiting).number("gaps", checked.gaps);
      json.number("clashes", checked.clashes).number("conflicts", database.quarantine.conflicts());
      json.number("pages", pages).number("lists", lists);
      json.number("trail_sequence", number_of(trail->end.sequence));
      json.text("trail_hash", trail->end.hash.hex());
    });
  });
}

void remembering_failure(const Folder& folder, const std::function<void()>& check) {
  // A backup may lie on a disk that cannot be written, and the finding matters more than the note.
  std::error_code unwritable;
  try {
    check();
    std::filesystem::remove(folder.verify_failure(), unwritable);
  } catch (const Error& error) {
    if (error.fault() != Fault::damaged && error.fault() != Fault::malformed) throw;
    try {
      folder.write(folder.verify_failure(), shortened(error.what(), 1000));
    } catch (const Error& failure) {
      log(LogLevel::warning, "verify.not_noted", failure.what());
    }
    throw;
  }
}

std::optional<std::string> last_verify_failure(const Folder& folder) {
  if (!exists(folder.verify_failure())) return std::nullopt;
  return File::for_reading(folder.verify_failure()).read(2000);
}

}  // namespace redtag::hub
