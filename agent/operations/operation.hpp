#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "agent/station/station.hpp"

// The one set of operations behind the CLI, the socket and the hub's commands.
//
// An operation goes in steps, each one short transaction, and all that it remembers between them
// is a cursor. So a slow reader holds nothing open, and intake goes on during long work.
namespace redtag {

struct Step {
  Station& station;
  Desk& desk;
  const Json& arguments;
  // Empty in the first step.
  std::string_view cursor;

  // JSON Lines, except from `export`.
  std::string output{};
  // Left empty by the last step.
  std::string next{};
  std::uint64_t done = 0;
  std::uint64_t total = 0;

  template <typename Fill>
  void add_row(Fill fill) {
    JsonWriter json(output);
    fill(json.object());
    json.end_line();
  }

  // Whether it is time to hand the output over.
  bool page_full() const;
  // From the arguments `by` and `reason`, which it borrows from.
  Signature signature(bool needs_reason);

  std::string by{};
  std::string reason{};
};

struct Parameter {
  enum class Type { text, flag, number };

  std::string_view name;
  Type type = Type::text;
};

struct Operation {
  std::string_view name;
  Transaction::Access access;
  std::vector<Parameter> parameters;
  void (*step)(Step&);
};

// Throws Fault::not_found.
const Operation& operation_named(std::string_view name);

// Throws Fault::usage for an argument that the operation does not take.
void check_arguments(const Operation& operation, const Json& arguments);

// What one step gave, once its transaction is over.
struct Page {
  std::string output;
  std::string next;
  std::uint64_t done = 0;
  std::uint64_t total = 0;

  static auto fields(auto& self) { return std::tie(self.output, self.next, self.done, self.total); }
};

Page perform_step(Station& station, const Operation& operation, const Json& arguments,
                  std::string_view cursor);

}  // namespace redtag
