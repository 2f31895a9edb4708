#include "agent/link/list_downlink.hpp"

#include "agent/lists/list_store.hpp"
#include "agent/transfer/part_receiver.hpp"
#include "platform/log.hpp"

namespace redtag {
namespace {

constexpr std::size_t kRoundsRemembered = 1024;

// Lists come one at a time, so any other draft is of a push that was cancelled.
void remove_other_drafts(const Path& draft) {
  std::error_code ignored;
  for (const Path& file : std::filesystem::directory_iterator(draft.parent_path(), ignored)) {
    if (file != draft) std::filesystem::remove(file, ignored);
  }
}

}  // namespace

std::optional<Receipt> ListDownlink::receive(const Part& part) {
  if (std::ranges::count(rounds_, part.round) > 0) return std::nullopt;
  rounds_.push_back(part.round);
  if (rounds_.size() > kRoundsRemembered) rounds_.pop_front();

  const ListStore lists(data_);
  const ListHash hash{part.file};
  const Path draft = data_ / "incoming" / hash.hex();
  if (!part.bytes.empty()) remove_other_drafts(draft);
  Receipt receipt = receive_part(part, {draft, [&] { return lists.is_sound(hash); },
                                        [&](const Path& whole) { lists.adopt(hash, whole); }});
  // The agent may have been killed between the list's move and its sync.
  if (receipt.whole) sync_folder(lists.path());
  if (!receipt.problem.empty()) log(LogLevel::warning, "list.refused", receipt.problem);
  return receipt;
}

}  // namespace redtag
