#pragma once

#include "hub/commands/dispatcher.hpp"
#include "hub/sync/receiver.hpp"
#include "tests/simulation/chronicle.hpp"
#include "tests/simulation/network.hpp"

namespace redtag::simulation {

// What people have decided at the hub. It is lost with the database, so a backup has a copy.
struct HubDecisions {
  // Each under the place of its block in the order of folding, which says what came first.
  std::map<std::uint64_t, Facts> facts;
  // By quarantine key: the correction that was chosen, and how many there then were.
  std::map<std::string, std::pair<Cards, std::size_t>> settled;
};

// The hub's computer. It drives the real Receiver and Dispatcher as `redtag-hub run` does, and
// checks each ack as it leaves.
class HubBox final : public Peer {
 public:
  HubBox(Stage& stage, Network& network, Chronicle& chronicle, Path folder);

  void boot();
  void crash();
  void back_up();
  // Puts the database and the page images back as they were. The keys stay.
  void restore();
  bool was_restored() const { return restored_; }

  hub::Hub& hub() { return service_->hub; }
  std::vector<Json> rows(const std::function<void(hub::Hub&, const hub::Rows&)>& report);
  // Its place in the order of folding, or zero if the hub does not hold it.
  std::uint64_t folded(const Position& end);
  // For an ack that the hub has signed, for the network or for a file.
  void witness(const Ack& ack);

  HubDecisions& decisions() { return decisions_; }
  // For what the latest block of the trail decided.
  EntryFacts& decided(const std::string& quarantine_key);
  StageClock& clock() { return clock_; }

  bool running() const override { return service_.has_value(); }
  bool subscribes_to(const Topic& topic) const override;
  std::optional<Message> on_connected(std::size_t max_packet) override;
  void on_disconnected() override { service_->connected = false; }
  void on_message(const Message& message, bool retained) override;

 private:
  struct Service {
    explicit Service(HubBox& box);

    hub::Hub hub;
    hub::Receiver receiver;
    hub::Dispatcher dispatcher;
    std::vector<hub::Incoming> gathered;
    bool connected = false;
  };

  hub::Publish publisher();
  void publish(const Topic& topic, std::string payload);
  void commit();
  void tick();
  std::vector<WrittenBlock*> blocks_held();

  Stage& stage_;
  Network& network_;
  Chronicle& chronicle_;
  hub::Folder folder_;
  hub::Folder backup_;
  StageClock clock_;
  HubDecisions decisions_;
  std::optional<HubDecisions> backed_up_;
  bool restored_ = false;
  std::optional<Service> service_;
};

}  // namespace redtag::simulation
