#include "agent/api/store_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <thread>

#include "agent/api/handover.hpp"
#include "platform/http/unix_socket.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kLockRetry{1};
constexpr unsigned kRetriesBeforeNotice = 5000;

bool lock_file(const File& file, int how) {
  if (flock(file.descriptor(), how) == 0) return true;
  if (errno != EWOULDBLOCK && errno != EINTR) fail_system("cannot lock " + file.name(), errno);
  return false;
}

}  // namespace

StoreLock::StoreLock(const Path& folder)
    : owner_(folder),
      folder_(File::open(folder, O_RDONLY | O_DIRECTORY)),
      agent_(connect_to_unix_socket(folder / kSocketName)) {
  if (agent_) {
    // An agent whose store is damaged keeps its socket, but leaves the store to others.
    if (lock_file(folder_, LOCK_EX | LOCK_NB)) agent_.reset();
    return;
  }
  // Whoever waits holds the turnstile, so a long job cannot take the lock back between its steps.
  const File turnstile = File::open(folder / "turnstile", O_RDONLY | O_CREAT, 0660);
  lock_file(turnstile, LOCK_EX);
  for (unsigned retries = 1; !lock_file(folder_, LOCK_EX | LOCK_NB); ++retries) {
    agent_ = connect_to_unix_socket(folder / kSocketName);
    if (agent_) return;
    if (retries == kRetriesBeforeNotice) {
      fmt::print(stderr, "redtag: waiting for another redtag that is using {}\n",
                 printable(folder.native()));
    }
    std::this_thread::sleep_for(kLockRetry);
  }
}

}  // namespace redtag
