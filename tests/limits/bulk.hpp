#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

// Makers of large input.
namespace redtag::testing {

constexpr std::size_t kMiB = std::size_t{1} << 20U;

// `pattern` that many times, each with its number in place of any #.
inline std::string times(std::size_t count, std::string_view pattern) {
  const std::size_t mark = pattern.find('#');
  std::string all;
  for (std::size_t index = 0; index < count; ++index) {
    all += pattern.substr(0, mark);
    if (mark != std::string_view::npos)
      all.append(std::to_string(index)) += pattern.substr(mark + 1);
  }
  return all;
}

// A record of exactly `size` bytes that mro-basic accepts.
inline std::string card_of_size(std::size_t size, std::size_t number = 0) {
  std::string card = fmt::format(
      R"({{"aircraft_registration":"N1A","ata_chapter":24,"part_number":"P-{}","work_order_id":")",
      number);
  card.resize(size - 2, 'w');
  return card + "\"}";
}

// The same, but mostly blank space, which is no part of its ledger line.
inline std::string padded_card(std::size_t size, std::size_t number = 0) {
  return card_of_size(100, number).insert(1, size - 100, ' ');
}

}  // namespace redtag::testing
