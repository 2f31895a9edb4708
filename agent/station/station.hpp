#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agent/config/config.hpp"
#include "agent/station/intake.hpp"

namespace redtag {

// A store under a configuration. Every door comes through here; the caller holds the store's lock.
class Station {
 public:
  using Work = std::function<void(Desk&)>;

  Station(Config config, const Clock& clock);

  const Config& config() const { return config_; }
  const Clock& clock() const { return clock_; }
  // The new rules and policy are journalled by the next write.
  void reconfigure(Config config) { config_ = std::move(config); }

  void read(const Work& work);
  // When it returns, all of the work is on the disk. If it throws, none is.
  void write(const Work& work);

  // Takes as much of the submissions, in order, as one commit holds, and returns how many of them
  // it advanced. If it throws, they are as they were. Throws Fault::full when there is no room.
  std::size_t submit(std::span<Submission* const> submissions);

  // Does one step of what is left over: held records after a resume, a bulk re-drive whose caller
  // is gone, or freeing history. Returns false if there was none.
  bool continue_work();
  // Tells `continue_work` to leave the bulk re-drive to its caller for now.
  void claim_bulk_redrive();

  // Why scanning must stop although no halt is journalled, if it must.
  std::optional<std::string> stoppage(Desk& desk) const;
  bool scanning();
  // Why the last transaction left the scanner stopped, if it did. The gate file agrees.
  const std::optional<std::string>& stop_cause() const { return stop_cause_; }
  bool damaged() const { return damage_.has_value(); }
  // For damage that was found outside a transaction.
  void report_damage(std::string_view finding);
  // Whether the data folder has another store by now, as after a salvage.
  bool replaced() const { return store_.replaced(); }
  // How many writes the operating system has failed, other than for want of room.
  std::uint64_t failed_writes() const { return failed_writes_; }

  // The hub's choice stands until the configuration names another level.
  LogLevel log_level(Desk& desk) const;
  void set_log_level(Desk& desk, LogLevel level) const;

  // Called after each write. A listener must not use the station before it returns.
  void on_change(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }
  // What the running agent's doors add to `status`.
  std::vector<std::function<void(JsonWriter&)>>& reporters() { return reporters_; }

 private:
  void transact(Transaction::Access access, const Work& work);
  void adopt_configuration(Desk& desk) const;
  RuleSet rules_in_force(Transaction& store);
  void notify() const;
  void set_gate(std::optional<std::string> stop_cause);

  Config config_;
  const Clock& clock_;
  Store store_;
  Document document_;
  LineIdentity identity_;
  std::optional<RuleSet> commanded_rules_;
  // Once the store has shown damage, this process writes nothing more to it.
  std::optional<std::string> damage_;
  std::uint64_t failed_writes_ = 0;
  std::optional<std::string> stop_cause_;
  bool gate_set_ = false;
  Milliseconds bulk_claimed_until_{};
  std::vector<std::function<void()>> listeners_;
  std::vector<std::function<void(JsonWriter&)>> reporters_;
};

// The time, and whether it can be right after the events so far.
Moment moment_of(const Clock& clock, const Tally& tally);

// Begins a journal. If the store has one already, the new one continues its chain.
void start_journal(Desk& desk, std::string_view reason);

}  // namespace redtag
