#pragma once

#include <string>
#include <string_view>

// Views of the rows that only the hub has.
namespace redtag::hub {

std::string view_station(std::string_view row);
std::string view_command(std::string_view row);
std::string view_rules(std::string_view row);
std::string view_rejection(std::string_view row);
std::string view_trail_event(std::string_view row);
std::string view_fleet_entry(std::string_view row);
std::string view_feed_line(std::string_view row);
std::string view_amendment(std::string_view row);
std::string view_fleet_verified(std::string_view row);

}  // namespace redtag::hub
