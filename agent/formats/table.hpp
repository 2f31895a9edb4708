#pragma once

#include <memory>

#include "agent/formats/splitter.hpp"

namespace redtag {

// For a CSV index file or Tesseract's TSV; the header shows which. It surveys, so that a file that
// cannot be read is refused before any of its records is taken.
std::unique_ptr<Splitter> make_table_splitter(const FormatOptions& options);

}  // namespace redtag
