#pragma once

#include <memory>

#include "agent/formats/format_options.hpp"
#include "agent/formats/row.hpp"

namespace redtag {

// The reader for Tesseract's TSV, in which a page is a record. Nothing if `cells` are not its
// header. `options` must outlive it.
std::unique_ptr<RowReader> tesseract_rows_under(const Cells& cells, const FormatOptions& options);

}  // namespace redtag
