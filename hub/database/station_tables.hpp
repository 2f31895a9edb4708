#pragma once

#include "agent/protocol/fold.hpp"
#include "hub/database/sqlite.hpp"

namespace redtag::hub {

// Stands for the hub where a station's id would. It has a space, so no station can take it.
constexpr std::string_view kHubName = "redtag hub";

struct EnrolledStation {
  std::string id{};
  // When its heartbeat is overdue.
  Time online_until{};
  bool revoked = false;
  Packed<std::vector<std::string>> groups{};
  std::string certificate{};
  // The id of the newest command key that it is known to trust.
  std::string command_key{};
  std::uint64_t last_command = 0;
  std::uint64_t rejected = 0;
  // Its current connection, and its last heartbeat.
  std::string session{};
  Time heard_at{};
  // Its latest report, and its journal's head at the time.
  std::string report = "{}";
  Sequence reported_at{};
  // That report, with any later events folded in.
  Packed<Tally> tally{};

  // A heartbeat from the future, after the hub's clock was set back, proves nothing.
  bool online(Time now) const {
    return !revoked && now < online_until && heard_at < now + std::chrono::minutes(1);
  }

  static auto fields(auto& self) {
    return std::tie(self.id, self.online_until, self.revoked, self.groups, self.certificate,
                    self.command_key, self.last_command, self.rejected, self.session, self.heard_at,
                    self.report, self.reported_at, self.tally);
  }
};

// One connection of a station, remembered so that a replayed status is known for one.
struct Session {
  std::string station{};
  std::string id{};
  std::uint64_t next_beat = 0;
  bool ended = false;

  static auto fields(auto& self) {
    return std::tie(self.station, self.id, self.next_beat, self.ended);
  }
};

// A message that was set aside.
struct Rejection {
  std::uint64_t id = 0;
  Time at{};
  std::string topic{};
  std::string reason{};
  std::uint64_t size = 0;
  Blob start{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.at, self.topic, self.reason, self.size, self.start);
  }
};

class StationTables : public Tables {
 public:
  using Tables::Tables;

  static constexpr std::uint64_t kRejectionsKept = 1000;

  std::optional<EnrolledStation> find(std::string_view id);
  // Throws Fault::not_found.
  EnrolledStation at(std::string_view id);
  std::vector<EnrolledStation> all();
  void save(const EnrolledStation& station);

  // Every key that it has had, as PEM: its older blocks are signed with the older ones.
  std::vector<std::string> keys(std::string_view station);
  void add_key(std::string_view station, std::string_view pem);

  Session session(std::string_view station, std::string_view id);
  void save(const Session& session);

  // Numbers it, and forgets all but the latest kRejectionsKept.
  void add(Rejection rejection);
  std::vector<Rejection> rejections();
};

}  // namespace redtag::hub
