#pragma once

#include <map>

#include "hub/core/hub.hpp"

namespace redtag::hub {

// Sends each online station its next command, again and again until there is a result.
class Dispatcher {
 public:
  Dispatcher(Hub& hub, Publish publish) : hub_(hub), publish_(std::move(publish)) {}

  // The broker takes packets of this size, and has none of what was sent before.
  void connected(std::size_t max_packet_size);
  // Sends what is due. Call it often.
  void dispatch();

 private:
  struct Attempts {
    NextCommand command{};
    unsigned count = 0;
    Milliseconds due{};
  };

  void send(Attempts& attempts);

  Hub& hub_;
  Publish publish_;
  std::size_t max_packet_size_ = SIZE_MAX;
  std::map<std::uint64_t, Attempts> attempts_;
};

}  // namespace redtag::hub
