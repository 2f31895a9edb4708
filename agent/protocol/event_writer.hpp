#pragma once

#include <span>
#include <string>

#include "agent/protocol/event.hpp"
#include "platform/json_writer.hpp"

namespace redtag {

// Writes events as JSON Lines (docs/store-format.md). Keep one for a run of events: what they
// have in common is printed once.
class EventWriter {
 public:
  void append(std::string& out, const Event& event);

 private:
  void write_scan(JsonWriter& json, const Scan& scan);

  Moment at_;
  std::string at_members_;
  RulesHash rules_;
  PageHash page_;
  std::string file_;
  std::string job_;
  std::string source_members_;
};

// Adds the member `errors`, as events and replies both have it.
void write_errors(JsonWriter& json, std::span<const Violation> violations);

}  // namespace redtag
