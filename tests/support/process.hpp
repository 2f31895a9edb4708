#pragma once

#include <sys/types.h>

#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "platform/files.hpp"
#include "tests/support/eventually.hpp"

namespace redtag::testing {

using Arguments = std::vector<std::string>;

// What a program left behind. Death by a signal is status 128 + its number, as in a shell.
struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Finished& finished);

// A running program, looked for in PATH. It is killed with this object, and also when the thread
// that started it dies. A sanitizer report from it fails the test.
class Process {
 public:
  explicit Process(const Arguments& arguments);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Keeps the program's output meanwhile, so that neither waits for the other. Returns false if
  // the program stopped reading.
  bool write(std::string_view bytes);
  void close_input();
  // The next line of standard output without its end; nothing at a timeout or after the last.
  std::optional<std::string> read_line(Milliseconds timeout = kPatience);
  // All of standard error so far.
  std::string err() const;

  void signal(int number) const;
  bool running();
  // Closes standard input and waits for the end; `out` is what `read_line` has not returned.
  // Throws at a timeout.
  Finished wait(Milliseconds timeout = kPatience);
  // Signals, then waits.
  Finished stop(int signal_number);

  pid_t pid() const { return pid_; }

 private:
  // Keeps what standard output offers within `timeout`; false if that was nothing.
  bool collect(Milliseconds timeout);

  std::string name_;
  File input_;
  File output_;
  File errors_;
  std::string unread_;
  pid_t pid_ = -1;
  std::optional<int> status_;
};

// Runs a program to its end.
Finished run(const Arguments& arguments, std::string_view input = {},
             Milliseconds timeout = kPatience);

// What starts this build's `redtag`, under the emulator in a cross build, followed by `arguments`.
// $REDTAG_PROGRAM names another. Tests that were copied to a board look beside themselves, then in
// PATH.
Arguments redtag_command(const Arguments& arguments = {});
// The same for `redtag-hub` and $REDTAG_HUB_PROGRAM. A cross build uses the native release hub.
Arguments hub_command(const Arguments& arguments = {});
// The same for this test program.
Arguments own_command(const Arguments& arguments);
// In a cross build, the build machine's own `redtag`, if it has been built.
std::optional<Path> native_redtag();

}  // namespace redtag::testing
