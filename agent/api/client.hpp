#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "agent/operations/operation.hpp"

namespace redtag {

// The way to a station from another process. Each step goes to the running agent if there is one,
// and otherwise runs here under the lock, so an agent may start or stop in the middle of a job.
class Client {
 public:
  explicit Client(Config config) : config_(std::move(config)) {}

  const Config& config() const { return config_; }
  bool has_store() const { return Store::exists_in(config_.data); }
  void make_store();

  // `arguments` is a JSON object. The lock is not held while `on_page` runs.
  void perform(std::string_view operation, std::string_view arguments,
               const std::function<void(const Page&)>& on_page);
  // For an operation that gives one row.
  Json ask(std::string_view operation, std::string_view arguments = "{}");

  // One commit, as Station::submit.
  void submit(Submission& submission);

 private:
  Page step(std::string_view operation, std::string_view arguments, std::string_view cursor);
  Station& station();
  // Runs `work` under the lock or with the agent. With no agent, the interlock is ours to run.
  void take_turn(bool insist_on_hook,
                 const std::function<void(const std::optional<File>& agent)>& work);

  Config config_;
  std::optional<Station> station_;
};

}  // namespace redtag
