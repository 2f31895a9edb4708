#include "platform/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr int kNotStarted = 127;
// Above the descriptors that a shell script can name.
constexpr int kLifelineDescriptor = 19;

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& each : strings) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  return pointers;
}

void inherit_environment(std::vector<std::string>& environment) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const auto overrides = [&](const std::string& ours) {
      return ours.starts_with(inherited.substr(0, inherited.find('=') + 1));
    };
    if (std::ranges::none_of(environment, overrides)) environment.emplace_back(inherited);
  }
}

// After a fork in a process with threads, only system calls are safe.
[[noreturn]] void become(char* const* arguments, char* const* environment,
                         const ChildProcess::Launch& launch, int lifeline, pid_t parent) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // That signal reaches only this process. The end of the pipe reaches the whole group.
  dup2(lifeline, kLifelineDescriptor);
  fcntl(kLifelineDescriptor, F_SETFD, 0);
  fcntl(kLifelineDescriptor, F_SETOWN, -getpid());
  fcntl(kLifelineDescriptor, F_SETSIG, SIGKILL);
  fcntl(kLifelineDescriptor, F_SETFL, O_ASYNC);

  for (int number = 1; number < NSIG; ++number) static_cast<void>(std::signal(number, SIG_DFL));
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  for (int other = STDERR_FILENO + 1; other < kLifelineDescriptor; ++other) close(other);
  closefrom(kLifelineDescriptor + 1);
  if (getppid() != parent) _exit(kNotStarted);
  if (launch.work) _exit(launch.work());
  if (chdir(launch.folder.c_str()) == 0) execvpe(arguments[0], arguments, environment);
  _exit(kNotStarted);
}

std::string failure_in(const siginfo_t& end) {
  if (end.si_code != CLD_EXITED) return fmt::format("was ended by signal {}", end.si_status);
  if (end.si_status == kNotStarted) return "was not found or could not be started (status 127)";
  return end.si_status == 0 ? "" : fmt::format("ended with status {}", end.si_status);
}

}  // namespace

ChildProcess::ChildProcess(Launch launch) : may_leave_children_(launch.may_leave_children) {
  inherit_environment(launch.environment);
  const std::vector<char*> arguments = pointers_to(launch.arguments);
  const std::vector<char*> environment = pointers_to(launch.environment);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_system("cannot make a pipe", errno);
  lifeline_read_ = File(ends[0], "a pipe");
  lifeline_write_ = File(ends[1], "a pipe");

  // Until the child has dropped our handlers, a signal meant for it would be taken as ours.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ == 0) become(arguments.data(), environment.data(), launch, ends[0], parent);
  const int cause = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid_ < 0) fail_system("cannot start " + launch.arguments.front(), cause);
  setpgid(pid_, pid_);
}

// It is reaped only here, so until now no other process can have had its id.
ChildProcess::~ChildProcess() {
  fcntl(lifeline_read_.descriptor(), F_SETFL, 0);
  if (!ended_ || !failure_.empty() || !may_leave_children_) kill(-pid_, SIGKILL);

  // One that is stuck in a driver must not hold us up; it is collected on a later occasion.
  static std::vector<pid_t> unreaped;
  unreaped.push_back(pid_);
  std::erase_if(unreaped, [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) != 0; });
}

bool ChildProcess::running() {
  siginfo_t end{};
  if (ended_) return false;
  if (waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT) != 0) {
    failure_ = "ended in a way that is not known";
  } else if (end.si_pid == 0) {
    return true;
  } else {
    failure_ = failure_in(end);
    if (end.si_code == CLD_EXITED) exit_status_ = end.si_status;
  }
  ended_ = true;
  return false;
}

void ChildProcess::ask_to_end() const { kill(-pid_, SIGTERM); }

}  // namespace redtag
