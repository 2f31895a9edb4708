#pragma once

#include <string>
#include <string_view>

namespace redtag::rules {

// The RE2 expression that matches what this ECMA-262 one does, read by code points as JSON Schema
// asks. Throws Fault::usage, naming the construct, where there is none.
std::string translate_to_re2(std::string_view ecma);

}  // namespace redtag::rules
