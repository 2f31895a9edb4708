#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "agent/rules/violation.hpp"

namespace redtag {

// Counts records by the causes of their violations. A record counts once under each of its causes.
class Causes {
 public:
  struct Group {
    std::string location;
    std::string code;
    std::string cause;
    std::uint64_t count = 0;
    // Names the first record of the group.
    std::string example;

    static auto fields(auto& self) {
      return std::tie(self.location, self.code, self.cause, self.count, self.example);
    }
  };

  void add(std::span<const Violation> violations, std::string_view example);
  std::vector<Group> commonest_first() const;

  static auto fields(auto& self) { return std::tie(self.groups_); }

 private:
  // Sorted by location and cause.
  std::vector<Group> groups_;
};

}  // namespace redtag
