#include <sys/syscall.h>
#include <unistd.h>

// Loaded ahead of libfaketime, which would shift a monotonic timer by the fake time of day.
extern "C" int timerfd_settime(int timer, int flags, const void* value, void* old_value) {
  return static_cast<int>(syscall(SYS_timerfd_settime, timer, flags, value, old_value));
}
