#pragma once

#include "hub/database/ledger_tables.hpp"
#include "hub/database/quarantine_tables.hpp"

namespace redtag::hub {

// A quarantine key or a line id: what ties the events of one record together.
using Thread = Hash<struct ThreadTag>;

// One event in an audit, or one record of an event that has several.
struct AuditStep {
  std::string station{};
  Sequence sequence{};
  Moment at{};
  Time received_at{};
  std::string kind{};
  std::string by{};
  std::string reason{};
  std::string file{};
  std::uint64_t line_in_file = 0;
  std::string job{};
  PageHash page{};
  RulesHash rules{};
  QuarantineKey key{};
  std::string payload{};
  // What was judged or filed, where that is not the payload itself.
  std::string read_as{};
  std::vector<std::string> errors{};
  std::string ledger_key{};
  LineId line{};
  std::string details{};

  static auto fields(auto& self) {
    return std::tie(self.station, self.sequence, self.at, self.received_at, self.kind, self.by,
                    self.reason, self.file, self.line_in_file, self.job, self.page, self.rules,
                    self.key, self.payload, self.read_as, self.errors, self.ledger_key, self.line,
                    self.details);
  }
};

// What the ledger says of a line. Its number is zero if the ledger lacks it.
struct LineStatus {
  LineId id{};
  std::uint64_t number = 0;
  Standing standing{};

  static auto fields(auto& self) { return std::tie(self.id, self.number, self.standing); }
};

struct ToldStep {
  // Steps about one record share it.
  std::uint64_t story = 0;
  Packed<AuditStep> step{};
  LineStatus status{};

  static auto fields(auto& self) { return std::tie(self.story, self.step, self.status); }
};

// The working state of one audit, in a temporary file so that memory stays bounded.
class Worksheet {
 public:
  enum class Need { block, station, page, rules };

  Worksheet();

  void mark(const Thread& thread);
  void link(const Thread& one, const Thread& other);
  void note_amended(const Thread& line);
  // Marks all that links lead to. Returns whether any marked line has been amended.
  bool follow_links();
  bool is_marked(const Thread& thread);
  bool is_marked_and_amended(const Thread& line);

  // The step joins the story of the first of `threads` that has one, or else starts one.
  void add(const AuditStep& step, const std::vector<Thread>& threads);
  std::uint64_t steps() const { return steps_; }
  // Story by story, each in the order in which its steps were added.
  void each_step(const Visit<ToldStep>& visit);

  void add(const LineStatus& status);
  void each_status(const Visit<LineStatus>& visit);

  // Sets of what else the audit rests on. Returns false if it was there.
  bool need(Need kind, std::string_view name);
  bool needs(Need kind, std::string_view name);
  // In the order of their bytes.
  void each_needed(Need kind, const Visit<std::string>& visit);

 private:
  Sqlite sql_;
  std::uint64_t steps_ = 0;
};

}  // namespace redtag::hub
