#pragma once

#include <functional>
#include <optional>
#include <string>

#include "platform/files.hpp"

namespace redtag::testing {

// An ext4 file system on a loop device, whose power can be cut. Its image is in memory, its mount
// is this process's alone and the device detaches itself, so nothing of it outlives a killed test.
class Disk {
 public:
  // Why there can be none on this machine, if so.
  static std::optional<std::string> unavailable();

  // Mounts an empty one on `folder`, with further mount `options`.
  Disk(Path folder, std::string options);
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk();

  // Keeps what has reached the device, loses what the kernel had not yet written, and mounts the
  // rest. No program may have a file open on it.
  void cut_power();
  // After `cut_power`: undoes all that has happened since, so that a check leaves no trace.
  void rewind();

 private:
  void attach(File image);
  void mount_device();
  File copy_of_image() const;

  Path folder_;
  std::string options_;
  File image_;
  File image_at_cut_;
  File device_;
};

}  // namespace redtag::testing
