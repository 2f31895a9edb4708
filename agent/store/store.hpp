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
  // Makes a new store only where there has never been one. Throws Fault::damaged or Fault::newer.
  explicit Store(Path folder);

  static bool exists_in(const Path& folder);
  // Moves a closed store to a folder that has none. It is there whole, or not at all.
  static void move(const Path& from, const Path& to);
  const Path& folder() const { return folder_; }

 private:
  friend class Transaction;

  Path folder_;
  Database database_;
  // Whether the journal's origin is written down outside LMDB, where an emptied file would show.
  bool origin_recorded_ = false;
  JournalBuffers journal_buffers_;
  SightingFilter sighting_filter_;
};

// How far the hub has the journal, by its signed word.
struct Acked {
  Position position;
  Moment at;

  static auto fields(auto& self) { return std::tie(self.position, self.at); }
};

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
  // Begins an empty store at an anchor, and adds blocks that were sealed elsewhere.
  void begin_at(const Anchor& anchor);
  void replay(const Block& block);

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
  struct State {
    ChainHash head;
    Tally tally;

    static auto fields(auto& self) { return std::tie(self.head, self.tally); }
  };

  void fold_in(const Event& event, const LineIdentity* identity);

  Store& store_;
  Tables tables_;
  State state_;
  // Whether `state_` is ahead of the disk.
  bool uncommitted_ = false;
  Journal journal_;
  Quarantine quarantine_;
  LedgerIndex ledger_;
  LineIdentity identity_;
};

}  // namespace redtag
