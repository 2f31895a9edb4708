#pragma once

#include <functional>
#include <optional>
#include <string>

#include "agent/protocol/line_identity.hpp"
#include "agent/store/index.hpp"

namespace redtag {

// Which lines are filed, and by which event. Their records stay in the journal.
//
// A key is led by the work order, because those mostly rise and so fill pages in order. The rest is
// a 128-bit XXH3 of the normal form: SHA-256 would cost a quarter of a record's time, and the hub,
// which files duplicates too, does use it.
class LedgerIndex {
 public:
  static constexpr std::size_t kMaxLeadBytes = 64;

  explicit LedgerIndex(Tables& tables) : index_(tables, TableId::lines, TableId::recent_lines) {}

  std::optional<Sequence> find(const LineIdentity& line) { return index_.find(key_for(line)); }
  void add(const LineIdentity& line, Sequence event) { index_.add(key_for(line), event); }
  void erase(const LineIdentity& line) { index_.erase(key_for(line)); }

  // Visits every event that filed a line with this lead, and perhaps a few with a like one.
  void each_led_by(std::string_view lead, const std::function<bool(Sequence)>& visit);

  Index& index() { return index_; }

 private:
  void start_key(std::string_view lead);
  std::string_view key_for(const LineIdentity& line);

  Index index_;
  std::string key_;
};

}  // namespace redtag
