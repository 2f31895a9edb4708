#pragma once

#include "agent/protocol/line_identity.hpp"
#include "hub/database/database.hpp"

// The queue: the entries that wait for a person, kept so that they can be searched.
namespace redtag::hub {

// All that is given must hold.
struct QueueFilter {
  // These two match a part, and see through letter case, punctuation and the usual misreads.
  std::string tail{};
  std::string work_order{};
  // A violation's location, or the start of one.
  std::string field{};
  std::string station{};
  // As queue_causes names it.
  std::string cause{};
  // "open", "escalated" or "conflict".
  std::string state{};
  // Only records that do not name both their tail and their work order.
  bool illegible = false;
};

// Throws Fault::usage for a state that the queue does not have.
QueueMatch match_for(const QueueFilter& filter);

// The tail and work order that a record names. Each is empty where it names none.
struct Subject {
  std::string tail;
  std::string work_order;
};

// When it was quarantined or, where the station's clock was in doubt, when the hub heard of it.
Time waiting_since(Database& database, std::uint64_t entry, const Evidence& evidence);

class Queue {
 public:
  explicit Queue(Database& database) : database_(database) {}

  // Lists the entry as it now is, or takes it off.
  void relist(const FleetEntry& entry);
  Subject subject_of(std::string_view record);

 private:
  Database& database_;
  Document document_;
  LineIdentity identity_;
};

}  // namespace redtag::hub
