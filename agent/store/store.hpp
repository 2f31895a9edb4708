#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "agent/protocol/export_file.hpp"
#include "agent/store/journal.hpp"
#include "agent/store/ledger_index.hpp"
#include "agent/store/quarantine.hpp"

namespace redtag {

// A station's data folder, opened. The caller holds the folder's lock during every call; between
// transactions another process may use it, so nothing that could go stale is kept here.
class Store {
 public:
  static constexpr std::string_view kDataFile = "data.mdb";

  // Makes a new store only where there has never been one. Throws Fault::damaged or Fault::newer.
  explicit Store(Path folder);

  static bool exists_in(const Path& folder);
  // The id of the first journal of the store that this folder had, or nothing.
  static std::string recorded_origin(const Path& folder);
  // Moves a closed store to a folder, over any that it has. Its data is there whole, or not at all.
  static void move(const Path& from, const Path& to);
  const Path& folder() const { return folder_; }
  // Whether the folder has another data file by now, or none.
  bool replaced() const { return database_.replaced(); }

 private:
  friend class Transaction;

  Path folder_;
  Database database_;
  // Whether the journal's origin is written down outside LMDB, where an emptied file would show.
  bool origin_recorded_ = false;
  File witness_;
  // The journal is known to have come this far.
  Sequence reached_{};
  JournalBuffers journal_buffers_;
  SightingFilter sighting_filter_;
  LineFilter line_filter_;
};

// How far the hub has the journal, by its signed word.
struct Acked {
  Position position;
  Moment at;

  static auto fields(auto& self) { return std::tie(self.position, self.at); }
};

// The rows of the table `meta`. The state is an Anchor too: the one at the end of the chain.
constexpr std::string_view kStateRow = "state";
constexpr std::string_view kAnchorRow = "anchor";
constexpr std::string_view kAckedRow = "acked";

// The journal and its tables, which change together or not at all.
class Transaction {
 public:
  using Access = Tables::Access;

  Transaction(Store& store, Access access);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  const Tally& tally() const { return state_.tally; }
  Journal& journal() { return journal_; }
  Quarantine& quarantine() { return quarantine_; }
  LedgerIndex& ledger() { return ledger_; }
  Tables& tables() { return tables_; }

  // Gives the event the next sequence number, journals it and folds it into the tables. If it files
  // one line whose identity is at hand, passing that saves parsing the record again.
  void append(Event& event, const LineIdentity* identity = nullptr);
  // Begins an empty store at an anchor, and adds blocks that were sealed elsewhere. `preview` sees
  // each of their events just before it is folded in.
  void begin_at(const Anchor& anchor);
  void replay(const Block& block, const EventVisitor& preview = {});
  // Records that the events from the head up to there are lost, if there are any.
  void lose_until(const Position& end);

  Anchor anchor();
  void set_anchor(const Anchor& anchor);
  Acked acked();
  void set_acked(const Acked& acked);
  // Every rule set that was ever in force is here.
  std::string rules_text(const RulesHash& hash);

  // Working state that must change with the journal but is no evidence: cursors and bookmarks.
  template <typename T>
  std::optional<T> note(std::string_view name) {
    return tables_.load<T>(TableId::notes, name);
  }
  template <typename T>
  void set_note(std::string_view name, const T& value) {
    tables_.put(TableId::notes, name, to_bytes(value));
  }
  bool has_note(std::string_view name) { return tables_.get(TableId::notes, name).has_value(); }
  void erase_note(std::string_view name) { tables_.erase(TableId::notes, name); }

  // LMDB keeps changed pages in memory, so bulk work commits once this is true.
  bool crowded();
  // Returns once everything is on the disk. If nothing changed, nothing is written.
  void commit();

 private:
  void fold_in(const Event& event, const LineIdentity* identity);

  Store& store_;
  Tables tables_;
  Anchor state_;
  // Whether `state_` is ahead of the disk.
  bool uncommitted_ = false;
  Journal journal_;
  Quarantine quarantine_;
  LedgerIndex ledger_;
  LineIdentity identity_;
};

}  // namespace redtag
