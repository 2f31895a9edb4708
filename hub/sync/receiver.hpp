#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "agent/protocol/messages.hpp"
#include "agent/protocol/parts.hpp"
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
  // Takes what a station says of a site list.
  using ListReceipts = std::function<void(const std::string& station, const Receipt&)>;

  Receiver(Hub& hub, Publish publish, ListReceipts list_receipts = {})
      : hub_(hub), publish_(std::move(publish)), list_receipts_(std::move(list_receipts)) {}

  // The messages share one commit, and acks follow it. A bad one is set aside and costs the others
  // nothing. It throws only if the database fails, and then nothing was acked.
  void receive(std::span<const Incoming> messages);
  void forget_stale_pieces();

 private:
  struct Arrival;

  void open(Arrival& arrival);
  void take(Arrival& arrival);
  void take_status(Arrival& arrival, EnrolledStation& station);
  void take_transfer(const Arrival& arrival);
  void answer(const Arrival& arrival, const auto& message);
  void set_aside(const Arrival& arrival);
  const PublicKey& key_of(const EnrolledStation& station);

  Hub& hub_;
  Publish publish_;
  ListReceipts list_receipts_;
  // By station, so that one cannot crowd out another's.
  std::map<std::string, Reassembler> pieces_;
  std::set<std::string> greeted_;
  // By certificate.
  std::map<std::string, PublicKey> keys_;
};

}  // namespace redtag::hub
