#include "tests/power/disk.hpp"

#include <fcntl.h>
#include <linux/loop.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <cerrno>

#include "platform/error.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::testing {
namespace {

// Only what is written takes memory.
constexpr off_t kImageBytes = off_t{512} << 20U;

template <typename Result>
Result must(std::string_view action, Result result) {
  if (result < 0) fail_system(fmt::format("cannot {}", action), errno);
  return result;
}

File blank_image() {
  File image(must("make an image", memfd_create("disk", MFD_CLOEXEC)), "a disk image");
  must("size an image", ftruncate(image.descriptor(), kImageBytes));
  return image;
}

File sparse_copy(const File& image) {
  File copy = blank_image();
  for (off_t at = 0; (at = lseek(image.descriptor(), at, SEEK_DATA)) >= 0;) {
    const off_t end = lseek(image.descriptor(), at, SEEK_HOLE);
    copy.seek(static_cast<std::uint64_t>(at));
    while (at < end) {
      must("copy an image", sendfile(copy.descriptor(), image.descriptor(), &at,
                                     static_cast<std::size_t>(end - at)));
    }
  }
  return copy;
}

void keep_mounts_private() {
  [[maybe_unused]] static const int once = [] {
    must("have mounts of its own", unshare(CLONE_NEWNS));
    return must("make mounts private", mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr));
  }();
}

}  // namespace

std::optional<std::string> Disk::unavailable() {
  try {
    const Scratch scratch;
    const Disk trial(scratch / "disk", "");
    return std::nullopt;
  } catch (const Error& refusal) {
    return refusal.what();
  }
}

Disk::Disk(Path folder, std::string options)
    : folder_(std::move(folder)), options_(std::move(options)) {
  keep_mounts_private();
  create_directories(folder_);
  attach(blank_image());
  const Finished made = run({"/sbin/mkfs.ext4", "-q", "-b", "4096", "-N", "4096", "-J", "size=4",
                             "-E", "lazy_itable_init=0,lazy_journal_init=1", device_.name()});
  if (made.status != 0) fail(Fault::system, "mkfs.ext4 failed: {}", made.err);
  mount_device();
  std::filesystem::remove(folder_ / "lost+found");
  sync_folder(folder_);
}

Disk::~Disk() { umount2(folder_.c_str(), MNT_DETACH); }

// The kernel refuses a device that another program took first, so we only ever use our own.
void Disk::attach(File image) {
  image_ = std::move(image);
  loop_config config{};
  config.fd = static_cast<std::uint32_t>(image_.descriptor());
  config.info.lo_flags = LO_FLAGS_AUTOCLEAR;
  const File control = File::open("/dev/loop-control", O_RDWR);
  for (;;) {
    const int number = must("find a loop device", ioctl(control.descriptor(), LOOP_CTL_GET_FREE));
    device_ = File::open(fmt::format("/dev/loop{}", number), O_RDWR);
    if (ioctl(device_.descriptor(), LOOP_CONFIGURE, &config) == 0) return;
    if (errno != EBUSY) fail_system("cannot attach " + device_.name(), errno);
  }
}

// The journal's timer must not save what a program forgot to sync.
void Disk::mount_device() {
  const std::string options = "commit=300," + options_;
  must("mount an image",
       mount(device_.name().c_str(), folder_.c_str(), "ext4", MS_NOATIME, options.c_str()));
}

// A copy that the kernel wrote to meanwhile is of no one moment.
File Disk::copy_of_image() const {
  const Path counters = Path("/sys/block") / Path(device_.name()).filename();
  const auto activity = [&] { return read_file(counters / "stat", 4096); };
  const auto idle = [&] {
    return read_file(counters / "inflight", 4096).find_first_of("123456789") == std::string::npos;
  };
  for (;;) {
    const std::string before = activity();
    File copy = sparse_copy(image_);
    if (idle() && activity() == before) return copy;
  }
}

void Disk::cut_power() {
  image_at_cut_ = copy_of_image();
  rewind();
}

void Disk::rewind() {
  // A killed program's child may outlive it by a moment.
  if (!eventually([&] { return umount(folder_.c_str()) == 0; })) {
    fail(Fault::system, "cannot unmount {}", folder_.native());
  }
  attach(sparse_copy(image_at_cut_));
  mount_device();
}

}  // namespace redtag::testing
