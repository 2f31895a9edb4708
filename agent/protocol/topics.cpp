#include "agent/protocol/topics.hpp"

#include <fmt/core.h>

#include "agent/protocol/ids.hpp"

namespace redtag {
namespace {

constexpr std::string_view kTopicRoot = "redtag/v1/";

}  // namespace

std::string topic_of(std::string_view station, Channel channel) {
  return fmt::format("{}{}/{}", kTopicRoot, station, kChannelNames.of(channel));
}

std::optional<Topic> Topic::parse(std::string_view topic) {
  if (!topic.starts_with(kTopicRoot)) return std::nullopt;
  topic.remove_prefix(kTopicRoot.size());
  const std::size_t slash = topic.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const std::string_view station = topic.substr(0, slash);
  const auto channel = kChannelNames.find(topic.substr(slash + 1));
  if (!channel || !is_station_id(station)) return std::nullopt;
  return Topic{std::string(station), *channel};
}

}  // namespace redtag
