#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "agent/formats/format_options.hpp"

namespace redtag {

// In pixels, from the page's top left corner.
struct Box {
  std::uint64_t left = 0;
  std::uint64_t top = 0;
  std::uint64_t right = 0;
  std::uint64_t bottom = 0;
};

struct Word {
  std::string text;
  Box box;
  // From 0 to 100.
  double confidence = 0;
};

using Words = std::vector<Word>;

// What Record::fields and Record::reading hold for one page.
struct CardReading {
  std::string fields;
  std::string reading;
};

// Finds the template's labels in a page's lines, and takes the words after each as its field. No
// word is corrected.
CardReading read_card(const std::vector<Words>& lines, const FormatOptions& options);

}  // namespace redtag
