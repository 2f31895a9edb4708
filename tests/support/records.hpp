#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

// Made-up records for mro-basic.
namespace redtag::testing {

inline std::string card(std::uint64_t work_order, int chapter = 24,
                        std::string_view part = "BAC27DFR12") {
  return fmt::format(
      R"({{"aircraft_registration": "N512DL", "ata_chapter": {}, "part_number": "{}", "work_order_id": "WO-{}"}})",
      chapter, part, work_order);
}

inline std::string bad_card(std::uint64_t work_order) { return card(work_order, 240); }

// JSON Lines for the work orders from `first` on. Every `bad_every`th is bad; none if that is 0.
inline std::string cards(std::uint64_t first, std::uint64_t count, std::uint64_t bad_every = 0) {
  std::string lines;
  for (std::uint64_t order = first; order < first + count; ++order) {
    lines += (bad_every != 0 && order % bad_every == 0 ? bad_card(order) : card(order)) + '\n';
  }
  return lines;
}

inline constexpr std::string_view kNeverHalt = R"({"halt": {"threshold": 1}})";

}  // namespace redtag::testing
