#include "agent/salvage/remains.hpp"

#include "agent/store/commit_records.hpp"
#include "agent/store/witness.hpp"

namespace redtag {
namespace {

bool unless_damaged(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::damaged && error.fault() != Fault::malformed) throw;
    return false;
  }
}

}  // namespace

Remains::Remains(const Path& folder) {
  const Path file = folder / Store::kDataFile;
  if (Database::has_content(file)) {
    unless_damaged([&] { database_.emplace(file, Database::Purpose::rescue); });
  }
  attempt([&](Tables& tables) { end_ = tables.load<Anchor>(TableId::meta, kStateRow); });
  attempt([&](Tables& tables) {
    start_ = tables.load<Anchor>(TableId::meta, kAnchorRow).value_or(Anchor{});
  });
  attempt([&](Tables& tables) {
    acked_ = tables.load<Acked>(TableId::meta, kAckedRow).value_or(Acked{});
  });
  end_is_certain_ = end_ && CommitRecords(file).agree;

  const std::string recorded = Store::recorded_origin(folder);
  auto witness = Witness::read(folder);
  if (witness && end_ && witness->end.tally.origin != end_->tally.origin) {
    if (witness->end.tally.origin == recorded) {
      fail(Fault::refused,
           "{} holds the journal {}, but this station's is {}. Put the right file back, or move "
           "this one away and salvage again",
           file.native(), end_->tally.origin, recorded);
    }
    witness.reset();
  }
  if (witness && (!end_ || witness->end.tally.sequence > end_->tally.sequence)) {
    end_ = witness->end;
    end_is_certain_ = false;
  }
  if (witness && witness->start.tally.sequence > start_.tally.sequence) start_ = witness->start;
  // The event that says so may be lost.
  if (start_.tally.origin.empty()) {
    start_.tally.origin = start_.tally.journal = end_ ? end_->tally.origin : recorded;
  }
}

bool Remains::attempt(const std::function<void(Tables&)>& read) {
  return database_ && unless_damaged([&] {
           Tables tables(*database_, Tables::Access::read);
           read(tables);
         });
}

bool Remains::each_row(TableId table, const std::function<void(const Row&)>& visit) {
  bool all = false;
  attempt([&](Tables& tables) {
    std::uint64_t visited = 0;
    tables.scan(table, {}, [&](const Row& row) {
      visit(row);
      // Damaged pages can lead round in a circle.
      return ++visited <= tables.rows(table);
    });
    all = visited == tables.rows(table);
  });
  return all;
}

}  // namespace redtag
