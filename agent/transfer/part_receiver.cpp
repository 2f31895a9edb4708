#include "agent/transfer/part_receiver.hpp"

#include <fcntl.h>

#include <algorithm>

namespace redtag {
namespace {

// A file must never take the room that records need.
void require_room(const Path& folder, std::uint64_t bytes) {
  constexpr std::uint64_t kKeptFree = std::uint64_t{128} << 20U;
  const std::filesystem::space_info disk = std::filesystem::space(folder);
  if (disk.available >= bytes + std::min<std::uint64_t>(kKeptFree, disk.capacity / 2)) return;
  fail(Fault::full, "its disk has no room for {} more", counted(bytes, "byte"));
}

// Returns the size of the draft.
std::uint64_t extend_draft(const Part& part, const Path& draft) {
  // Such as a repeat of the part that finished it.
  if (part.offset > 0 && !exists(draft)) return 0;
  make_folder(draft.parent_path());
  const File file = File::open(draft, O_WRONLY | O_CREAT | O_APPEND);
  const std::uint64_t held = file.size();
  if (held >= part.size) return held;
  require_room(draft.parent_path(), part.size - held);
  if (part.offset != held || part.bytes.empty()) return held;
  file.write(part.bytes);
  file.sync();
  return held + part.bytes.size();
}

}  // namespace

Receipt receive_part(const Part& part, const Destination& destination) {
  Receipt receipt{.file = part.file, .round = part.round, .held = part.size};
  try {
    // A sender asks before it sends bytes, so a file that is here is read once and not each time.
    if (!part.bytes.empty() || !destination.has()) {
      receipt.held = extend_draft(part, destination.draft);
      if (receipt.held < part.size) return receipt;
      destination.adopt(destination.draft);
    }
    receipt.whole = true;
  } catch (const std::exception& failure) {
    receipt.held = 0;
    receipt.problem = failure.what();
  }
  // A draft with the wrong bytes must not be continued, and on a full disk it is in the way.
  std::error_code ignored;
  std::filesystem::remove(destination.draft, ignored);
  return receipt;
}

}  // namespace redtag
