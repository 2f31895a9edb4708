#pragma once

#include <functional>
#include <map>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/store/lmdb.hpp"

namespace redtag {

// Keys that lead to sequence numbers, written so as to spare the flash.
//
// In one large tree, every scattered key costs a whole page. So a commit sorts its keys, appends
// those that follow all others, and puts the rest in a small `recent` table. That drains into the
// `settled` table one run of neighbours at a time. A key is in exactly one of the two.
class Index {
 public:
  Index(Tables& tables, TableId settled, TableId recent)
      : tables_(tables), settled_(settled), recent_(recent) {}

  std::optional<Sequence> find(std::string_view key);
  // Visits the keys that start with `prefix`, in no set order, while `visit` returns true.
  void each_under(std::string_view prefix, const std::function<bool(Sequence)>& visit);
  void each_key(const std::function<void(std::string_view)>& visit);
  // If so, finding it reads no page.
  bool follows_all_stored(std::string_view key);
  // `key` must be new.
  void add(std::string_view key, Sequence sequence);
  void erase(std::string_view key);

  std::uint64_t size();
  // About how many pages `flush` will dirty.
  std::uint64_t pages_to_write();
  void flush();

 private:
  using Pending = std::pair<std::string_view, Sequence>;

  void drain_recent(std::uint64_t added);

  Tables& tables_;
  TableId settled_;
  TableId recent_;
  std::optional<std::string> last_stored_;
  std::pmr::monotonic_buffer_resource memory_;
  // Keys to be written. Those that came in rising order need no tree.
  std::vector<Pending> rising_;
  std::pmr::map<std::string_view, Sequence> others_{&memory_};
  std::uint64_t scattered_ = 0;
};

}  // namespace redtag
