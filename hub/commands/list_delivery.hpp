#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/transfer/part_sender.hpp"
#include "hub/core/hub.hpp"

namespace redtag::hub {

// Brings a station the site lists that a command needs, over one connection. Most need none.
class ListDelivery {
 public:
  ListDelivery(const Hub& hub, const QueuedCommand& command);

  const std::string& station() const { return station_; }
  // It has them all, or there is a problem.
  bool over() const { return lists_.empty() || !problem_.empty(); }
  const std::string& problem() const { return problem_; }
  // How many parts with bytes have gone unanswered.
  unsigned losses() const { return losses_; }

  // The part to send now, if there is one.
  std::optional<Part> next_part();
  void on_receipt(const Receipt& receipt);

 private:
  void give_up(std::string_view reason);

  Path hub_root_;
  std::string station_;
  // The last one is being sent.
  std::vector<NamedList> lists_;
  PartSender sender_;
  bool begun_ = false;
  unsigned losses_ = 0;
  std::string problem_;
};

}  // namespace redtag::hub
