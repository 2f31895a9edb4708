#pragma once

#include <memory>

#include "agent/formats/splitter.hpp"

namespace redtag {

// For a `.json` file: one record, an array of them, or several records under the wrong extension.
std::unique_ptr<Splitter> make_json_file_splitter();

}  // namespace redtag
