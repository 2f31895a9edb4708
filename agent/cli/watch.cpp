#include <unistd.h>

#include <algorithm>
#include <thread>

#include "agent/cli/commands.hpp"
#include "agent/terminal/views.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kWatchPeriod{500};
constexpr std::size_t kFieldsShown = 4;

std::string banner(const Json& status, bool colour) {
  const bool halted = status["state"].text() == "halted";
  const std::string text =
      fmt::format("{}: {}", shown(status["station_id"]), halted ? "HALTED" : "SCANNING");
  return colour ? fmt::format("\x1b[1;37;{}m {} \x1b[0m\n", halted ? 41 : 42, text) : text + "\n";
}

std::string worst_fields(const Json& status) {
  std::vector<std::pair<std::uint64_t, std::string>> fields;
  for (const Json& field : status["violations_by_field"].members()) {
    fields.emplace_back(field.number(), printable(shortened(field.key(), 40)));
  }
  std::sort(fields.rbegin(), fields.rend());
  fields.resize(std::min(fields.size(), kFieldsShown));
  std::string text;
  for (const auto& [count, name] : fields) {
    text += fmt::format("{}{} {}", text.empty() ? "Failing  " : ", ", name, with_commas(count));
  }
  return text.empty() ? text : text + "\n";
}

// Overwrites the screen line by line, since clearing it first would flicker.
std::string in_place(std::string_view lines) {
  std::string text = "\x1b[H";
  while (!lines.empty()) text.append(take_line(lines)).append("\x1b[K\n");
  return text + "\x1b[J";
}

// The view must outlast a restart of the agent, and must not go on showing what is no longer known.
std::string watched_frame(Console& console, bool colour) {
  try {
    std::string row = status_row(console.client);
    if (console.output.json()) return row;
    const Json status = Json::parse(row);
    return banner(status, colour) + view_status(row) + worst_fields(status);
  } catch (const Error& failure) {
    if (!console.output.json()) return "The state is unknown: " + printable(failure.what()) + "\n";
    return json_object([&](JsonWriter& json) { json.text("error", failure.what()); }) + "\n";
  }
}

}  // namespace

void watch_status(Console& console) {
  const bool screen = !console.output.json() && isatty(STDOUT_FILENO) != 0;
  for (std::string last;; std::this_thread::sleep_for(kWatchPeriod)) {
    const std::string frame = watched_frame(console, screen);
    if (screen) {
      console.output.bytes(in_place(fmt::format("{}\n{} UTC; Ctrl-C leaves.\n", frame,
                                                format_time(system_clock().now()).substr(11, 8))));
    } else if (frame != last) {
      console.output.bytes(console.output.json() || last.empty() ? frame : "\n" + frame);
    }
    last = frame;
  }
}

}  // namespace redtag
