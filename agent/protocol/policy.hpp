#pragma once

#include <cmath>
#include <cstdint>
#include <tuple>

#include "platform/json.hpp"
#include "platform/json_writer.hpp"

namespace redtag {

// A share of the halt window. It is whole billionths so that the boundary is exact: in floating
// point, 0.29 × 100 is less than 29.
struct Rate {
  std::uint64_t billionths = 0;

  static Rate of(double share) { return {static_cast<std::uint64_t>(std::llround(share * 1e9))}; }
  double share() const { return static_cast<double>(billionths) / 1e9; }
  // How many of `records` may count against this rate without a halt.
  std::uint64_t allowed_in(std::uint64_t records) const {
    return billionths * records / 1'000'000'000;
  }

  static auto fields(auto& self) { return std::tie(self.billionths); }
  bool operator==(const Rate&) const = default;
};

// The settings that decide halts and escalations. Every change of them is journalled.
struct Policy {
  static constexpr std::uint64_t kMaxWindow = 100'000;

  std::uint64_t window = 1000;
  Rate threshold{20'000'000};
  Rate low_confidence_threshold{100'000'000};
  Rate coercion_threshold{50'000'000};
  std::uint64_t poison_limit = 5;

  // This policy, changed by whatever `halt` and `poison_limit` in `settings` give.
  Policy with(const Json& settings) const;
  // Adds the members `halt` and `poison_limit`, as `with` reads them.
  void write(JsonWriter& json) const;

  static auto fields(auto& self) {
    return std::tie(self.window, self.threshold, self.low_confidence_threshold,
                    self.coercion_threshold, self.poison_limit);
  }
  bool operator==(const Policy&) const = default;
};

}  // namespace redtag
