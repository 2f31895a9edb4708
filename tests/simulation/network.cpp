#include "tests/simulation/network.hpp"

#include <algorithm>

namespace redtag::simulation {
namespace {

constexpr Milliseconds kLatency = 10ms;
constexpr Milliseconds kKeepAlive = 8s;

std::string describe(const Message& message) {
  return fmt::format("{}/{}", message.topic.station, kChannelNames.of(message.topic.channel));
}

}  // namespace

void Network::attach(Peer& peer) { tend(lines_.emplace_back(Line{&peer})); }

Network::Line& Network::line_of(const Peer& peer) {
  return *std::ranges::find(lines_, &peer, &Line::peer);
}

void Network::tend(Line& line) {
  stage_.after(stage_.up_to(2s), [this, &line] { tend(line); });
  if (is_cut(line)) {
    if (stage_.now() > line.cut_from + kKeepAlive) hang_up(*line.peer);
  } else if (!line.connected && line.peer->running()) {
    line.connected = true;
    line.will = line.peer->on_connected(max_packet_);
    for (const auto& [station, status] : retained_) {
      if (line.peer->subscribes_to(status.topic)) line.peer->on_message(status, true);
    }
  }
}

void Network::hang_up(Peer& peer) {
  Line& line = line_of(peer);
  if (!std::exchange(line.connected, false)) return;
  if (peer.running()) peer.on_disconnected();
  if (!line.will) return;
  stage_.note("network: last will", describe(*line.will));
  send(line, *line.will);
}

void Network::partition(Peer& peer, Milliseconds span) {
  Line& line = line_of(peer);
  line.cut_from = stage_.now();
  line.cut_until = stage_.now() + span;
  troubled_until_ = std::max(troubled_until_, line.cut_until);
}

void Network::restart_broker() {
  retained_.clear();
  for (Line& line : lines_) {
    line.will.reset();
    hang_up(*line.peer);
  }
}

void Network::publish(Peer& sender, const Message& message) {
  Line& line = line_of(sender);
  demand(message.payload.size() <= max_packet_, "{} is over the broker's limit", describe(message));
  if (message.payload.starts_with("piece ")) stage_.note("network: piece", describe(message));
  if (!line.connected || is_cut(line)) {
    stage_.note("network: lost in a partition", describe(message));
  } else if (message.payload.size() > weather_.silent_limit) {
    stage_.note("network: dropped as too large", describe(message));
  } else {
    send(line, message);
  }
}

void Network::send(Line& line, const Message& message) {
  if (stage_.percent(weather_.dropped)) return stage_.note("network: dropped", describe(message));
  const std::uint64_t serial = ++line.sent;
  for (bool again = true; again;) {
    Milliseconds delay = kLatency;
    if (stage_.percent(weather_.delayed)) {
      delay += stage_.up_to(stage_.percent(30) ? 15s : 1s);
      troubled_until_ = std::max(troubled_until_, stage_.now() + delay);
      stage_.note("network: delayed", describe(message));
    }
    stage_.after(delay, [this, &line, serial, message] {
      if (serial < line.newest_routed) stage_.note("network: reordered", describe(message));
      line.newest_routed = std::max(line.newest_routed, serial);
      route(message);
    });
    again = stage_.percent(weather_.repeated);
    if (again) stage_.note("network: repeated", describe(message));
  }
}

void Network::route(const Message& message) {
  stage_.note("network: carried", describe(message), message.payload);
  if (message.retain) retained_[message.topic.station] = message;
  for (Line& line : lines_) {
    if (line.connected && !is_cut(line) && line.peer->subscribes_to(message.topic)) {
      line.peer->on_message(message, false);
    }
  }
}

}  // namespace redtag::simulation
