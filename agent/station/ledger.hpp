#pragma once

#include <functional>
#include <string_view>

#include "agent/station/desk.hpp"

namespace redtag {

using LineVisitor = std::function<void(const Event&, const Line&)>;

// Visits the lines under one ledger key that were filed after `after`, in the order of filing, and
// stops after the event that brings them to `limit` or to 256 KiB. Returns that event, or zero if
// none are left.
Sequence each_line_under(Desk& desk, std::string_view ledger_key, Sequence after, std::size_t limit,
                         const LineVisitor& visit);

// Adds the members of a line's row in `ledger`. The record comes last.
void report_line(JsonWriter& json, const Event& event, const Line& line);

}  // namespace redtag
