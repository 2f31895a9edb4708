#pragma once

#include <functional>
#include <optional>
#include <string>

#include "agent/protocol/line_identity.hpp"
#include "agent/store/bloom_filter.hpp"
#include "agent/store/index.hpp"

namespace redtag {

// Spares a line whose work order is out of order the search that would show it to be new. It is
// built only once bulk work has made enough such searches to pay for it.
struct LineFilter {
  BloomFilter bloom;
  // It has every line filed up to this event, and is of no use once another process has gone on.
  Sequence covered{};
  // How many more lines it can take and still rule most out.
  std::uint64_t room = 0;
  std::uint64_t unfiltered_searches = 0;
};

// Which lines are filed, and by which event. Their records stay in the journal.
//
// A key is led by the work order, because those mostly rise and so fill pages in order. The rest is
// a 128-bit XXH3 of the normal form: SHA-256 would cost a quarter of a record's time, and the hub,
// which files duplicates too, does use it.
class LedgerIndex {
 public:
  static constexpr std::size_t kMaxLeadBytes = 64;

  LedgerIndex(Tables& tables, LineFilter& filter, Sequence committed);

  std::optional<Sequence> find(const LineIdentity& line);
  void add(const LineIdentity& line, Sequence event);
  void erase(const LineIdentity& line);

  // Visits every event that filed a line with this lead, and perhaps a few with a like one.
  void each_led_by(std::string_view lead, const std::function<bool(Sequence)>& visit);

  Index& index() { return index_; }

 private:
  void start_key(std::string_view lead);
  std::string_view key_for(const LineIdentity& line);
  void count_unfiltered_search();

  Index index_;
  LineFilter& filter_;
  std::uint64_t searches_ = 0;
  // A filter built now would lack those lines if the transaction came to nothing.
  bool has_erased_ = false;
  std::string key_;
};

}  // namespace redtag
