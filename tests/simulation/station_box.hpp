#pragma once

#include "agent/link/conversation.hpp"
#include "agent/operations/operation.hpp"
#include "tests/simulation/network.hpp"
#include "tests/simulation/station_model.hpp"

namespace redtag::simulation {

// A copy of a memory card.
struct Image {
  Path data;
  // The model of what it holds.
  StationModel model;
};

// A station's computer. It drives the real Station and Conversation as `redtag run` does, and shows
// its model every commit.
class StationBox final : public Peer, private Transport {
 public:
  enum class Room { plenty, tight, none };

  StationBox(Stage& stage, Network& network, Config config, StationModel model);

  void boot();
  // Only what is committed is left.
  void crash();
  Image take_image(const Path& folder) const;
  // It must not be running.
  void put_back(const Image& image);
  void enrol_as(const Config& enrolled);
  void configure_rules(int chapter_limit);
  // It frees what it can while room is tight, and takes no records while there is none.
  void set_room(Room room);

  // `image` may be empty. Checks the verdicts against the model.
  void submit(const std::vector<std::uint64_t>& papers, const Paperwork& paperwork,
              const PageHash& page, const Path& image);
  // Returns the output, or nothing if it is refused. With `abandon`, the caller dies after a step.
  std::optional<std::string> perform(std::string_view operation,
                                     const std::string& arguments = "{}", bool abandon = false);
  std::vector<Json> rows(std::string_view operation, const std::string& arguments = "{}");

  const Config& config() const { return config_; }
  const std::string& id() const { return config_.station_id; }
  std::string name() const { return config_.data.filename(); }
  const StationModel& model() const { return model_; }
  StageClock& clock() { return clock_; }

  bool running() const override { return station_.has_value(); }
  bool subscribes_to(const Topic& topic) const override;
  std::optional<Message> on_connected(std::size_t max_packet) override;
  void on_disconnected() override;
  void on_message(const Message& message, bool retained) override;

 private:
  void publish(Channel channel, std::string payload, bool retain) override;
  bool sending() const override { return false; }

  void wake(Milliseconds delay);
  void work();
  void show_model();
  void fit_quota();

  Stage& stage_;
  Network& network_;
  Config config_;
  StationModel model_;
  StageClock clock_;
  Room room_ = Room::plenty;
  std::optional<Station> station_;
  std::optional<Conversation> conversation_;
  std::optional<Milliseconds> wake_at_;
  bool changed_ = false;
};

}  // namespace redtag::simulation
