#pragma once

#include <map>

#include "hub/commands/list_delivery.hpp"

namespace redtag::hub {

// Sends each online station its next command, again and again until there is a result. The site
// lists that it needs go first.
class Dispatcher {
 public:
  Dispatcher(Hub& hub, Publish publish) : hub_(hub), publish_(std::move(publish)) {}

  // The broker takes packets of this size, and has none of what was sent before.
  void connected(std::size_t max_packet_size);
  // Sends what is due. Call it often.
  void dispatch();
  void on_list_receipt(const std::string& station, const Receipt& receipt);

 private:
  struct Attempts {
    NextCommand command{};
    unsigned count = 0;
    Milliseconds due{};
    std::optional<ListDelivery> lists{};
  };

  // Returns whether the command may go.
  bool deliver_lists(Attempts& attempts);
  void send(Attempts& attempts);
  void publish(const std::string& station, std::string_view message, unsigned silences);

  Hub& hub_;
  Publish publish_;
  std::size_t max_packet_size_ = SIZE_MAX;
  std::map<std::uint64_t, Attempts> attempts_;
};

}  // namespace redtag::hub
