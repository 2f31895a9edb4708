#include "platform/log.hpp"

#include <cstdio>
#include <deque>
#include <map>
#include <mutex>

#include "platform/clock.hpp"
#include "platform/error.hpp"
#include "platform/json_writer.hpp"
#include "platform/names.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace {

constexpr auto kLevelNames = names_for<LogLevel>("debug", "info", "warning", "error");
constexpr Milliseconds kBurstPeriod = std::chrono::seconds(10);
constexpr unsigned kLinesPerBurst = 10;
constexpr std::size_t kRecentLines = 100;
constexpr std::size_t kMaxLogMessage = 1000;

struct Burst {
  Milliseconds start{};
  unsigned written = 0;
  std::uint64_t left_out = 0;
};

struct Logbook {
  std::mutex mutex;
  LogLevel least = LogLevel::info;
  std::map<std::string, Burst, std::less<>> bursts;
  std::deque<std::string> recent;
};

Logbook& logbook() {
  static Logbook book;
  return book;
}

}  // namespace

std::string_view name_of(LogLevel level) { return kLevelNames.of(level); }

LogLevel log_level_named(std::string_view name) {
  const auto level = kLevelNames.find(name);
  if (!level) fail(Fault::usage, "log_level must be debug, info, warning or error");
  return *level;
}

void set_log_level(LogLevel least) {
  const std::lock_guard lock(logbook().mutex);
  logbook().least = least;
}

void log(LogLevel level, std::string_view event, std::string_view message) {
  Logbook& book = logbook();
  const std::lock_guard lock(book.mutex);
  if (level < book.least) return;

  Burst& burst = book.bursts[std::string(event)];
  if (const Milliseconds now = system_clock().uptime(); now - burst.start >= kBurstPeriod) {
    burst = {.start = now, .written = 0, .left_out = burst.left_out};
  }
  if (burst.written == kLinesPerBurst) {
    ++burst.left_out;
    return;
  }

  std::string line = json_object([&](JsonWriter& json) {
    json.text("time", format_time(system_clock().now())).text("level", name_of(level));
    json.text("event", event).text("message", printable(shortened(message, kMaxLogMessage)));
    if (burst.left_out > 0) json.number("left_out", burst.left_out);
  });
  ++burst.written;
  burst.left_out = 0;
  static_cast<void>(std::fprintf(stderr, "%s\n", line.c_str()));
  if (book.recent.size() == kRecentLines) book.recent.pop_front();
  book.recent.push_back(std::move(line));
}

std::vector<std::string> recent_log() {
  const std::lock_guard lock(logbook().mutex);
  return {logbook().recent.begin(), logbook().recent.end()};
}

}  // namespace redtag
