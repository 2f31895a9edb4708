#include "agent/terminal/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "platform/text.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kProgressDelay{400};
constexpr Milliseconds kProgressPeriod{100};
constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

Output::Output(bool json) : json_(json), next_progress_(system_clock().uptime() + kProgressDelay) {}

Output::~Output() { clear_progress(); }

void Output::rows(std::string_view rows, const View& view) {
  std::string text;
  for (std::string_view rest = rows; !rest.empty(); ++rows_printed_) {
    const std::string_view row = take_line(rest);
    if (!json_) text += view(row);
  }
  bytes(json_ ? rows : text);
}

void Output::say(std::string_view line) {
  if (!json_) bytes(printable(line) + "\n");
}

void Output::warn(std::string_view line) {
  clear_progress();
  fmt::print(stderr, "{}\n", printable(line));
}

void Output::bytes(std::string_view bytes) {
  if (bytes.empty()) return;
  clear_progress();
  out_.write(bytes);
}

void Output::evidence(std::string_view payload) {
  if (isatty(out_.descriptor()) == 0) return bytes(payload);
  while (!payload.empty()) bytes(printable(take_line(payload)) + "\n");
}

void Output::progress(std::string_view what, std::uint64_t done, std::uint64_t total) {
  const Milliseconds now = system_clock().uptime();
  if (now < next_progress_) return;
  next_progress_ = now + kProgressPeriod;
  if (isatty(STDERR_FILENO) == 0) return;
  fmt::print(stderr, "{}{}: {}", kEraseLine, printable(what),
             total == 0 ? with_commas(done) : fmt::format("{}%", 100 * done / total));
  progress_shown_ = true;
}

void Output::clear_progress() {
  if (progress_shown_) static_cast<void>(std::fputs(kEraseLine, stderr));
  progress_shown_ = false;
}

}  // namespace redtag
