#include "agent/station/desk.hpp"

#include <algorithm>

namespace redtag {
namespace {

constexpr std::uint64_t kReserveBytes = std::uint64_t{64} << 20U;
// For the files beside the store, which cannot use its spare pages.
constexpr std::uint64_t kLeastDiskBytes = std::uint64_t{256} << 10U;

}  // namespace

void Desk::record(EventBody body) {
  Event event{.at = now, .body = std::move(body)};
  store.append(event);
}

Room Desk::room() {
  const std::uint64_t used = store.tables().bytes_used();
  const std::filesystem::space_info disk = std::filesystem::space(folder);
  const std::uint64_t disk_reserve = std::min<std::uint64_t>(kReserveBytes, disk.capacity / 4);
  const std::uint64_t disk_room = disk.available + store.tables().bytes_spare();

  if (used >= quota_bytes + kReserveBytes / 2 || disk_room < disk_reserve / 2) {
    return Room::exhausted;
  }
  if (used >= quota_bytes || disk_room < disk_reserve || disk.available < kLeastDiskBytes) {
    return Room::full;
  }
  return used >= quota_bytes / 5 * 4 || disk_room < 2 * disk_reserve ? Room::tight : Room::plenty;
}

const LedgerFields* Desk::ledger_fields() const {
  static const LedgerFields kDefault;
  return rules.ledger_fields() == kDefault ? nullptr : &rules.ledger_fields();
}

void Desk::judge(const Record& record, Judgement& judgement, Line& line) {
  judgement = rules.judge(record.json(), document);
  line.record = record;
  if (!judgement.valid() || !judgement.skipped.empty()) return;
  identity.compute(document, rules.ledger_fields());
  line.ledger_key = identity.ledger_key();
  line.coerced = judgement.coerced;
  line.coerced_json = judgement.coerced_json;
}

bool Desk::already_filed() {
  if (store.ledger().find(identity)) return true;
  return std::ranges::any_of(tally().ledger_fields, [&](const LedgerFields& earlier) {
    if (earlier == rules.ledger_fields()) return false;
    LineIdentity then;
    then.compute(document, earlier);
    return store.ledger().find(then).has_value();
  });
}

}  // namespace redtag
