#pragma once

#include "agent/formats/correction_text.hpp"
#include "agent/terminal/options.hpp"
#include "agent/terminal/output.hpp"
#include "hub/core/hub.hpp"

namespace redtag::hub {

// The value of --dir, or else of $REDTAG_HUB_DIR.
Path hub_folder(const Arguments& arguments);

// What every command has at hand.
struct Office {
  explicit Office(const Arguments& given);

  Signature signature() const { return {by, reason}; }
  // Prints the rows that `report` gives, a page at a time.
  void print(const View& view, const std::function<void(const Rows&)>& report);
  // One row for programs, or a sentence for people.
  void tell(const Fill& row, std::string_view sentence);

  const Arguments& arguments;
  std::string by;
  std::string reason;
  // Read at once, so that a wrong --wait is found before anything is queued.
  std::optional<std::uint64_t> wait;
  Output output;
  Hub hub;
};

// Throws Fault::usage, naming the file, for rules that do not load.
RuleSet rules_in(const Hub& hub, const Path& file);

// The records in a person's file; "-" is standard input.
CorrectionText correction_in(const std::string& name);

}  // namespace redtag::hub
