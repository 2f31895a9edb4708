#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/store/store.hpp"

namespace redtag {

// What is known of a damaged store apart from its blocks: what LMDB can still reach, and what the
// witness says.
class Remains {
 public:
  // Throws Fault::refused if the data file is some other station's.
  explicit Remains(const Path& folder);

  // Whatever lies before it was freed.
  const Anchor& start() const { return start_; }
  // The journal had come at least this far.
  const std::optional<Anchor>& end() const { return end_; }
  // Whether nothing after `end` was ever committed.
  bool end_is_certain() const { return end_is_certain_; }
  const Acked& acked() const { return acked_; }

  // Visits the rows that are sound, up to the first that is not. Returns whether that was all.
  bool each_row(TableId table, const std::function<void(const Row&)>& visit);

 private:
  bool attempt(const std::function<void(Tables&)>& read);

  std::optional<Database> database_;
  Anchor start_;
  std::optional<Anchor> end_;
  bool end_is_certain_ = false;
  Acked acked_;
};

}  // namespace redtag
