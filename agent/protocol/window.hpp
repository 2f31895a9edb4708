#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agent/protocol/policy.hpp"
#include "agent/rules/violation.hpp"

namespace redtag {

// What a record can count against. Each has its own rate.
enum class Strike { violation, low_confidence, coercion };

// Low confidence alone is no violation: it says that the glass is dirty, not that the engine is
// wrong.
Strike strike_for(std::span<const Violation> violations);

// The last `policy.window` records, kept as the few among them that were struck.
class Window {
 public:
  // Adds one record. Returns whether it was struck.
  bool add(const Policy& policy, std::span<const Violation> violations,
           std::span<const std::string> coerced);
  // Forgets the records that `policy` no longer reaches.
  void trim(const Policy& policy);

  std::uint64_t records() const { return records_; }
  std::uint64_t strikes(Strike kind) const { return marks_of(kind).size(); }

  // If a rate is exceeded, why: "ata_chapter: not an integer, in 21 of the last 52 records".
  std::optional<std::string> halt_cause(const Policy& policy) const;

  static auto fields(auto& self) {
    return std::tie(self.position_, self.records_, self.violations_, self.low_confidence_,
                    self.coercions_);
  }
  bool operator==(const Window&) const = default;

 private:
  struct Mark {
    std::uint64_t position = 0;
    // One to a line.
    std::string causes;

    static auto fields(auto& self) { return std::tie(self.position, self.causes); }
    bool operator==(const Mark&) const = default;
  };

  void strike(Strike kind, std::vector<std::string> causes);
  const std::deque<Mark>& marks_of(Strike kind) const;
  std::string describe(Strike kind) const;

  std::uint64_t position_ = 0;
  std::uint64_t records_ = 0;
  std::deque<Mark> violations_;
  std::deque<Mark> low_confidence_;
  std::deque<Mark> coercions_;
};

}  // namespace redtag
