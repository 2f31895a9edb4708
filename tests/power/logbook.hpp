#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tests/support/fleet.hpp"

namespace redtag::testing {

// What the rig throws when a promise is broken, as against when the rig itself fails.
struct BrokenPromise : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> complaint, Args&&... args) {
  if (!holds) throw BrokenPromise(fmt::format(complaint, std::forward<Args>(args)...));
}

// The standard output of a command that has to succeed.
std::string output_of(const Arguments& command);

// A request or a file. Each has a job of its own, so a job and a line name one record.
struct Delivery {
  std::vector<std::string> records;
  // Only a file in the hot folder has one.
  std::string image;
  // Whether its sender would send it until it is taken.
  bool insisted_on = true;
  // The verdicts that were reported, and those that the journal has, each from the first line on.
  std::vector<std::string> reported = {};
  std::vector<std::string> journalled = {};

  std::string text() const;
};

// What was handed in and what was answered, kept where no power cut reaches, and the journal as
// far as it has been seen.
class Logbook {
 public:
  std::map<std::string, Delivery> deliveries;
  // The reason, and the entry's key if any, of each decision that was reported as done.
  std::set<std::pair<std::string, std::string>> decisions;

  // Reads an exported file. Events that were seen before must be unchanged, and new ones must count
  // nothing twice. Returns the number of its last event.
  std::uint64_t read_export(const Path& file);
  std::uint64_t events() const { return events_.size(); }

  void require_all_that_was_reported() const;
  void require_all_that_was_insisted_on() const;
  // Against the row that `redtag verify` prints.
  void require_counts(const Json& verified) const;
  // The hub's ledger and seen-counts are exactly what these events come to.
  void require_at_hub(const Fleet& fleet) const;

 private:
  void take(const Json& event);
  void take_scan(const Json& event, const std::string& verdict);

  std::vector<std::string> events_;
  std::map<std::string, std::uint64_t> counts_;
  std::set<std::uint64_t> held_;
  std::set<std::string> ledger_keys_;
  std::map<std::string, std::uint64_t> seen_counts_;
  std::set<std::pair<std::string, std::string>> journalled_decisions_;
};

}  // namespace redtag::testing
