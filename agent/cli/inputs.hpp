#pragma once

#include <functional>
#include <string>

#include "agent/intake/record_reader.hpp"
#include "agent/terminal/options.hpp"
#include "agent/terminal/output.hpp"

namespace redtag {

// By --format, or else by the file's name.
Format format_of(const Arguments& arguments, const std::string& name);

// Gives `take` the records of one FILE, a batch at a time. If the file cannot be read to its end,
// it says why and returns false. What `take` throws goes through.
bool each_batch(const Arguments& arguments, const std::string& name, const FormatOptions& options,
                Output& output, const std::function<void(const RecordBatch&)>& take);

}  // namespace redtag
