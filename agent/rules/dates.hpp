#pragma once

#include <string_view>

namespace redtag::rules {

// As RFC 3339 has them: "2027-01-31", and "2027-01-31T16:04:05Z" or with an offset.
bool is_date(std::string_view text);
bool is_date_time(std::string_view text);

}  // namespace redtag::rules
