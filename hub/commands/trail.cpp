#include "hub/commands/trail.hpp"

#include "agent/protocol/messages.hpp"
#include "hub/books/books.hpp"
#include "hub/commands/command_queue.hpp"

namespace redtag::hub {

Trail::Trail(Hub& hub)
    : hub_(hub), head_(hub.database.blocks.furthest(kHubName).value_or(StoredBlock{}).end) {}

void Trail::write(Hub& hub, const std::function<void(Trail&)>& work) {
  hub.database.write([&] {
    Trail trail(hub);
    work(trail);
    trail.seal();
    queue_closes(hub);
  });
}

void Trail::write(Hub& hub, const Rows& rows,
                  const std::function<void(Trail&, const Rows&)>& work) {
  std::vector<std::string> kept;
  write(hub, [&](Trail& trail) {
    work(trail, [&](const Fill& fill) {
      JsonWriter members(kept.emplace_back());
      fill(members);
    });
  });
  for (const std::string& members : kept) rows([&](JsonWriter& json) { json.members(members); });
}

void Trail::record(EventBody body) {
  writer_.append(events_, {head_.sequence + ++count_, {hub_.clock.now()}, std::move(body)});
  if (events_.size() >= kBlockTargetBytes) seal();
}

void Trail::note(std::string_view kind, const Signature& signature, const Fill& details) {
  require_signature(signature, false);
  seal();
  JsonWriter json(events_);
  json.object().number("seq", number_of(head_.sequence + ++count_)).text("kind", kind);
  json.text("at", format_time(hub_.clock.now())).text("by", signature.by);
  details(json.text_if_any("reason", signature.reason));
  json.end_line();
  seal();
}

void Trail::seal() {
  if (count_ == 0) return;
  const std::string bytes =
      Block::seal(head_, std::exchange(events_, {}), std::exchange(count_, 0));
  std::string_view rest = bytes;
  const Block block = Block::take(rest);
  head_ = block.end();

  const std::string name(kHubName);
  const Batch batch{.origin = name, .journal = name, .end = head_};
  StoredBlock stored{.previous = block.previous(),
                     .end = head_,
                     .station = name,
                     .origin = name,
                     .journal = name,
                     .received_at = hub_.clock.now(),
                     .signed_batch = batch.sign(name, hub_.keys.newest()),
                     .folded = hub_.database.blocks.last_folded() + 1};
  hub_.database.blocks.add(stored, bytes);
  Books(hub_.database).fold(stored, block);
}

}  // namespace redtag::hub
