#pragma once

#include <map>
#include <span>
#include <string>

#include "agent/protocol/messages.hpp"
#include "agent/protocol/pieces.hpp"
#include "agent/protocol/topics.hpp"
#include "hub/core/hub.hpp"

namespace redtag::hub {

struct Incoming {
  std::string topic;
  std::string payload;
  bool retained = false;
};

// Takes what stations publish.
class Receiver {
 public:
  Receiver(Hub& hub, Publish publish) : hub_(hub), publish_(std::move(publish)) {}

  // The messages share one commit, and acks follow it. A bad one is set aside and costs the others
  // nothing. It throws only if the database fails, and then nothing was acked.
  void receive(std::span<const Incoming> messages);
  void forget_stale_pieces();

 private:
  struct Arrival;

  void open(Arrival& arrival);
  void take(Arrival& arrival);
  void take_status(Arrival& arrival, EnrolledStation& station);
  void set_aside(const Arrival& arrival);
  const PublicKey& key_of(const EnrolledStation& station);

  Hub& hub_;
  Publish publish_;
  // By station, so that one cannot crowd out another's.
  std::map<std::string, Reassembler> pieces_;
  // By certificate.
  std::map<std::string, PublicKey> keys_;
};

}  // namespace redtag::hub
