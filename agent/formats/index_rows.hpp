#pragma once

#include <memory>

#include "agent/formats/format_options.hpp"
#include "agent/formats/row.hpp"

namespace redtag {

// The reader for a CSV index file, in which a row is a record. Nothing if `cells` are not its
// header. `options` must outlive it.
std::unique_ptr<RowReader> index_rows_under(const Cells& cells, const FormatOptions& options);

}  // namespace redtag
