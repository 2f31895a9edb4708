#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "agent/api/client.hpp"
#include "agent/terminal/output.hpp"
#include "agent/terminal/program.hpp"

// What each command of `redtag` does. Each returns the exit status.
namespace redtag {

Config config_of(const Arguments& arguments, ConfigPart part = ConfigPart::all);

// What most commands start with.
struct Console {
  explicit Console(const Arguments& given)
      : arguments(given), output(given.has("json")), client(config_of(given)) {}

  // Prints the operation's rows, and shows its progress.
  void print(std::string_view operation, std::string_view arguments_json, const View& view);
  // A listing of a folder that has no store is empty, but the folder may be the wrong one.
  bool has_store_or_warns();
  // Adds the options of these names that were given, as text.
  void pass(JsonWriter& json, std::initializer_list<std::string_view> names) const;
  // Adds `by` and `reason`.
  void sign(JsonWriter& json) const;

  const Arguments& arguments;
  Output output;
  Client client;
};

// submit.cpp
int run_submit(const Arguments& arguments);
// check.cpp
int run_check(const Arguments& arguments);

// state.cpp
int run_status(const Arguments& arguments);
int run_gate(const Arguments& arguments);
int run_halt(const Arguments& arguments);
int run_resume(const Arguments& arguments);
// "Halted: <cause>." and what to do about it, from a row that has `state` and `halt`.
std::string halt_advice(const Json& row);
void warn_if_halted(Console& console);
// The row of `status` and its line end, also where there is no store.
std::string status_row(Client& client);
std::string view_status(std::string_view line);
// watch.cpp
[[noreturn]] void watch_status(Console& console);

// queue.cpp
int run_list(const Arguments& arguments);
int run_show(const Arguments& arguments);
int run_redrive(const Arguments& arguments);
int run_dismiss(const Arguments& arguments);

// site_files.cpp
int run_lists_add(const Arguments& arguments);
// Writes the page image of the entry that `show` gave.
void save_page(const Config& config, const Json& entry, const Path& destination);

// history.cpp
int run_ledger(const Arguments& arguments);
int run_verify(const Arguments& arguments);
int run_export(const Arguments& arguments);
int run_ack(const Arguments& arguments);
// restore.cpp
int run_restore(const Arguments& arguments);
// salvage.cpp
int run_salvage(const Arguments& arguments);
// doctor.cpp
int run_doctor(const Arguments& arguments);

constexpr std::size_t kMaxAckFileBytes = std::size_t{64} * 1024;
// Page images that travel in the folder `exports`. Each returns false if it warned of one.
bool export_pages(Console& console, const Path& exports, std::string_view station);
bool ack_pages(Console& console, const Path& exports);

}  // namespace redtag
