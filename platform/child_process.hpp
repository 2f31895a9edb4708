#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "platform/files.hpp"

namespace redtag {

// A program in a process group of its own, started with no shell. It reads nothing, and its output
// goes to our standard error. While it runs, the group is killed with this object, and by the
// kernel if this process dies.
class ChildProcess {
 public:
  struct Launch {
    // The first is looked for in PATH unless it has a slash.
    std::vector<std::string> arguments;
    Path folder;
    // "NAME=value", on top of our own.
    std::vector<std::string> environment{};
    // Whether what it starts in the background may stay once it has ended with status 0.
    bool may_leave_children = false;
    // If set, a copy of this process runs this instead, and ends with its result. It has only the
    // calling thread and the standard descriptors, and the first argument is just its name.
    std::function<int()> work{};
  };

  explicit ChildProcess(Launch launch);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Never waits.
  bool running();
  void ask_to_end() const;
  // Once it has ended: such as "ended with status 2", or empty for status 0.
  const std::string& failure() const { return failure_; }
  // Once it has ended by itself.
  std::optional<int> exit_status() const { return exit_status_; }

 private:
  pid_t pid_ = -1;
  File lifeline_read_;
  File lifeline_write_;
  bool may_leave_children_;
  bool ended_ = false;
  std::string failure_;
  std::optional<int> exit_status_;
};

}  // namespace redtag
