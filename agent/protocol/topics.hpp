#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/names.hpp"

namespace redtag {

// A station writes `journal`, `status`, `result` and `page`; the hub writes `ack` and `command`.
enum class Channel { journal, ack, status, command, result, page };
constexpr auto kChannelNames =
    names_for<Channel>("journal", "ack", "status", "command", "result", "page");

// "redtag/v1/<station>/<channel>". Give "+" as the station to subscribe to all.
std::string topic_of(std::string_view station, Channel channel);

struct Topic {
  std::string station;
  Channel channel{};

  // Nothing unless it is one of ours, with a valid station id.
  static std::optional<Topic> parse(std::string_view topic);
};

}  // namespace redtag
