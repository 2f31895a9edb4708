#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "agent/station/desk.hpp"

// A record's way from the door to its verdict.
namespace redtag {

// How many records had each outcome.
struct Totals {
  std::array<std::uint64_t, kOutcomeNames.names.size()> by_outcome{};

  std::uint64_t& operator[](Outcome outcome) {
    return by_outcome.at(static_cast<std::size_t>(outcome));
  }
  std::uint64_t operator[](Outcome outcome) const {
    return by_outcome.at(static_cast<std::size_t>(outcome));
  }
  std::uint64_t records() const;
  // Whether any record is quarantined, or may yet be.
  bool need_a_person() const;
  Totals& operator+=(const Totals& more);

  static auto fields(auto& self) {
    return std::apply([](auto&... count) { return std::tie(count...); }, self.by_outcome);
  }
};

// Which records get a row.
enum class Report { refused, failures, all };
constexpr auto kReportNames = names_for<Report>("refused", "failures", "all");

// Records from one source, on their way in.
struct Submission {
  Source source{};
  // What is still to be taken of a RecordBatch.
  std::string_view records{};
  Report report = Report::all;
  // Runs in each transaction that takes some of the records, after it has. A source that must
  // survive a crash stores its place here.
  std::function<void(Desk&, const Submission&)> bookmark{};
  // The image of the source's page, if there is one. Should the records need it, the station has
  // its own copy before it commits them.
  Path image{};

  // Only ever of records that are on the disk. The caller may drain the rows.
  std::string verdicts{};
  Totals totals{};
  // For the bookmark: the records that its transaction took come after this event.
  Sequence began_after{};
};

// Throws Fault::usage for a name too long to repeat in every event.
void check_source(const Source& source);

// Takes records until there are no more or the transaction is crowded. Returns whether it is.
bool take_records(Desk& desk, Submission& submission);

// Gives some of the held records their turn, in order. Returns false if none can have it now.
bool judge_held(Desk& desk);

// What is wrong with a record that is too large to take.
Violation too_large(const Oversize& oversize);

// Counts the record, and gives it a row if the submission wants one.
void add_verdict(Submission& submission, const Scan& scan, std::uint64_t seen_count);
// Adds the members of a record's row in the reply to `submit`.
void report_verdict(JsonWriter& json, const Scan& scan, std::uint64_t seen_count);

}  // namespace redtag
