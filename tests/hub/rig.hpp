#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <memory>

#include "agent/protocol/commands.hpp"
#include "agent/protocol/event_writer.hpp"
#include "hub/commands/dispatcher.hpp"
#include "hub/queries/reports.hpp"
#include "hub/sync/receiver.hpp"
#include "tests/support/fails_with.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/records.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::hub {

using testing::bad_card;
using testing::card;
using testing::fails_with;
using Strings = std::vector<std::string>;

constexpr Signature kAnn{"ann", "checked"};

QuarantineKey key_of(std::string_view record);

// Writes a journal by hand, an event to a block. A copy is a clone.
class Scribe {
 public:
  Scribe(std::string station, PrivateKey station_key, const Clock& clock);

  void write(EventBody body);
  void accept(std::string_view record, Outcome outcome = Outcome::accepted,
              const LedgerFields* fields = nullptr);
  void quarantine(std::string_view record, Outcome outcome = Outcome::quarantined);
  void carry(std::string_view record, std::uint64_t seen_count,
             EntryState state = EntryState::open);
  void correct(std::string_view bad, std::string_view good);

  std::size_t size() const { return blocks_.size(); }
  Position end_of(std::size_t blocks) const {
    return blocks == 0 ? Position{} : ends_.at(blocks - 1);
  }
  Position head() const { return end_of(size()); }

  // The blocks from index `first` up to, but not including, `end`.
  Incoming batch(std::size_t first = 0, std::size_t end = SIZE_MAX, bool anchor = false) const;
  // The next heartbeat.
  Incoming status(std::string report = R"({"state":"scanning"})");
  Incoming message(Channel channel, std::string payload) const {
    return {topic_of(id, channel), std::move(payload)};
  }

  std::string id;
  PrivateKey key;
  std::string origin;
  std::string journal;
  std::string session = "first";
  Position acked;
  std::uint64_t last_command = 0;

 private:
  const Clock* clock_;
  std::vector<std::string> blocks_;
  std::vector<Position> ends_;
  std::uint64_t beat_ = 0;
};

// A hub on a real database, with a fake clock and no network. Every test ends with `verify`.
class HubTest : public ::testing::Test {
 protected:
  HubTest();
  void TearDown() override;

  // Its journal starts with two events: `started` and `rules_changed`.
  Scribe enrolled(const std::string& id, const Strings& groups = {});
  // Returns the acks that the messages got.
  std::vector<Ack> deliver(const std::vector<Incoming>& messages);
  Ack ack_of(const Incoming& message);

  static std::vector<Json> rows(const std::function<void(const Rows&)>& report);
  Json station_row(std::size_t index = 0);
  Json entry(std::string_view record);
  // The records of the live lines.
  Strings ledger();

  testing::Scratch scratch;
  testing::FakeClock clock;
  Hub hub;
  std::vector<Incoming> published;
  Receiver receiver;
  Dispatcher dispatcher;
  bool ends_sound = true;
};

}  // namespace redtag::hub
