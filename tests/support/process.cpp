#include "tests/support/process.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "platform/error.hpp"

namespace redtag::testing {
namespace {

constexpr int kCannotStart = 127;

struct Pipe {
  File reader;
  File writer;
};

Pipe open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_system("pipe", errno);
  return {File(ends[0], "a pipe"), File(ends[1], "a pipe")};
}

// Runs between fork and exec, so it must not allocate.
[[noreturn]] void become(char* const* argv, pid_t parent, const std::array<int, 3>& streams) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(kCannotStart);
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  int number = 0;
  for (const int stream : streams) dup2(stream, number++);
  execvp(argv[0], argv);
  _exit(kCannotStart);
}

bool has_sanitizer_report(std::string_view text) {
  return text.find("Sanitizer: ") != std::string_view::npos ||
         text.find(": runtime error: ") != std::string_view::npos;
}

// Away from the machine that built them, the tests run on the processor that they were built for.
bool beside_the_build() { return std::filesystem::exists(REDTAG_BIN); }

Arguments emulated(const Path& program) {
  if (!beside_the_build()) return {program};
  return {REDTAG_EMULATOR program};
}

Arguments followed_by(Arguments command, const Arguments& arguments) {
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

Path own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

Arguments program(const char* name, const char* variable, bool built_here) {
  if (const char* other = std::getenv(variable)) return {other};
  if (!beside_the_build()) {
    const Path neighbour = own_path().replace_filename(name);
    return {exists(neighbour) ? neighbour.native() : name};
  }
  return built_here ? emulated(Path(REDTAG_BIN) / name) : Arguments{Path(REDTAG_NATIVE_BIN) / name};
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
  return stream << "status " << finished.status << "\nout: " << shortened(finished.out, 4000)
                << "\nerr: " << shortened(finished.err, 4000);
}

Process::Process(const Arguments& arguments)
    : name_(arguments.at(0)), errors_(File::scratch(std::filesystem::temp_directory_path())) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  Arguments words = arguments;
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  Pipe input = open_pipe();
  Pipe output = open_pipe();
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) fail_system("fork", errno);
  if (pid_ == 0) {
    become(argv.data(), parent,
           {input.reader.descriptor(), output.writer.descriptor(), errors_.descriptor()});
  }
  input_ = std::move(input.writer);
  output_ = std::move(output.reader);
  fcntl(input_.descriptor(), F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  if (running()) {
    signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  const std::string errors = err();
  if (has_sanitizer_report(errors)) ADD_FAILURE() << name_ << " said:\n" << errors;
}

bool Process::write(std::string_view bytes) {
  while (!bytes.empty()) {
    std::array<pollfd, 2> ends{
        {{input_.descriptor(), POLLOUT, 0}, {output_.descriptor(), POLLIN, 0}}};
    if (poll(ends.data(), ends.size(), static_cast<int>(kPatience.count())) == 0) return false;
    collect(Milliseconds(0));
    const ssize_t written = ::write(input_.descriptor(), bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

void Process::close_input() { input_ = File(); }

bool Process::collect(Milliseconds timeout) {
  pollfd end{output_.descriptor(), POLLIN, 0};
  if (!output_ || poll(&end, 1, static_cast<int>(timeout.count())) <= 0) return false;
  std::array<char, 65536> buffer{};
  const std::size_t size = output_.read_some(buffer);
  unread_.append(buffer.data(), size);
  if (size == 0) output_ = File();
  return size > 0;
}

std::optional<std::string> Process::read_line(Milliseconds timeout) {
  const Milliseconds deadline = system_clock().uptime() + timeout;
  while (unread_.find('\n') == std::string::npos) {
    const Milliseconds left = std::max(deadline - system_clock().uptime(), Milliseconds(0));
    if (!collect(left) && (!output_ || left == Milliseconds(0))) return std::nullopt;
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::string Process::err() const {
  // The program shares this file's offset, which pread leaves alone.
  std::string text(static_cast<std::size_t>(errors_.size()), '\0');
  const ssize_t size = pread(errors_.descriptor(), text.data(), text.size(), 0);
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  return text;
}

void Process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

bool Process::running() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

Finished Process::wait(Milliseconds timeout) {
  close_input();
  const Milliseconds deadline = system_clock().uptime() + timeout;
  while (running()) {
    if (system_clock().uptime() > deadline) {
      fail(Fault::system, "{} is still running; it said: {}", name_, shortened(err(), 4000));
    }
    if (!output_) std::this_thread::sleep_for(Milliseconds(1));
    collect(Milliseconds(20));
  }
  while (collect(Milliseconds(0))) {
  }
  return {status_.value_or(0), std::exchange(unread_, {}), err()};
}

Finished Process::stop(int signal_number) {
  signal(signal_number);
  return wait();
}

Finished run(const Arguments& arguments, std::string_view input, Milliseconds timeout) {
  Process process(arguments);
  process.write(input);
  return process.wait(timeout);
}

Arguments redtag_command(const Arguments& arguments) {
  return followed_by(program("redtag", "REDTAG_PROGRAM", true), arguments);
}

Arguments hub_command(const Arguments& arguments) {
  return followed_by(program("redtag-hub", "REDTAG_HUB_PROGRAM", REDTAG_HAS_HUB != 0), arguments);
}

Arguments own_command(const Arguments& arguments) {
  return followed_by(emulated(own_path()), arguments);
}

std::optional<Path> native_redtag() {
  const Path path = Path(REDTAG_NATIVE_BIN) / "redtag";
  return REDTAG_CROSS != 0 && exists(path) ? std::optional(path) : std::nullopt;
}

}  // namespace redtag::testing
