#pragma once

#include "hub/database/quarantine_tables.hpp"

namespace redtag::hub {

struct Alert {
  // The same for as long as its cause stands.
  std::string id{};
  std::string kind{};
  // What it is about, if a station or an entry.
  std::string station{};
  QuarantineKey entry{};
  std::string message{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.kind, self.station, self.entry, self.message);
  }
};

// An alert that `run` has seen and that has not cleared.
struct RaisedAlert {
  Alert alert{};
  Time raised_at{};
  // A notice of it has been queued for the webhook.
  bool noticed = false;

  static auto fields(auto& self) { return std::tie(self.alert, self.raised_at, self.noticed); }
};

// A request that the webhook has yet to take.
struct Notice {
  std::uint64_t number = 0;
  Time queued_at{};
  std::string body{};

  static auto fields(auto& self) { return std::tie(self.number, self.queued_at, self.body); }
};

// The open and escalated entries that were quarantined before some time.
struct OldEntries {
  std::uint64_t count = 0;
  Time oldest_at{};
  std::uint64_t oldest = 0;

  static auto fields(auto& self) { return std::tie(self.count, self.oldest_at, self.oldest); }
};

class AlertTables : public Tables {
 public:
  using Tables::Tables;

  std::vector<RaisedAlert> raised();
  void save(const RaisedAlert& raised);
  void clear(std::string_view id);

  void add_notice(Time at, std::string_view body);
  std::optional<Notice> first_notice();
  void remove_notice(std::uint64_t number);
  std::uint64_t count_notices();

  void acknowledge(std::string_view id);
  bool is_acknowledged(std::string_view id);

  // What alerts are made from.
  std::uint64_t count_open();
  std::uint64_t count_escalated();
  std::vector<QuarantineKey> first_escalated(std::uint64_t limit);
  OldEntries waiting_since_before(Time time);
  // Why the latest batch on each journal topic was refused, if one was since then.
  std::vector<std::pair<std::string, std::string>> batches_refused_since(Time time);
};

}  // namespace redtag::hub
