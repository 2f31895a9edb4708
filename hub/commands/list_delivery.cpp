#include "hub/commands/list_delivery.hpp"

#include "agent/lists/list_store.hpp"
#include "agent/protocol/commands.hpp"

namespace redtag::hub {
namespace {

std::vector<NamedList> lists_needed_by(const QueuedCommand& command) {
  if (command.name != kCommandNames.of(CommandName::set_rules) || command.cancelling) return {};
  try {
    return RuleSet::lists_named(Json::parse(command.args).bytes("text"));
  } catch (const Error&) {
    // A rollback may name rules that only a station of a later release can read.
    return {};
  }
}

}  // namespace

ListDelivery::ListDelivery(const Hub& hub, const QueuedCommand& command)
    : hub_root_(hub.folder.root),
      station_(command.station),
      lists_(lists_needed_by(command)),
      sender_(hub.clock) {}

std::optional<Part> ListDelivery::next_part() {
  if (over()) return std::nullopt;
  try {
    if (!std::exchange(begun_, true)) {
      // The hub may lack a list that was added at the station, which then has no need of it.
      const ListHash& hash = lists_.back().hash;
      sender_.begin(hash.digest, ListStore(hub_root_).open(hash).value_or(File()));
    }
    if (sender_.expire()) ++losses_;
    return sender_.next_part();
  } catch (const std::exception& failure) {
    give_up(failure.what());
    return std::nullopt;
  }
}

void ListDelivery::on_receipt(const Receipt& receipt) {
  if (over() || !sender_.on_receipt(receipt)) return;
  if (receipt.whole) {
    lists_.pop_back();
    begun_ = false;
  } else if (!ListStore(hub_root_).has(lists_.back().hash)) {
    give_up("neither it nor the hub has that list; see `lists add`");
  } else if (!receipt.problem.empty()) {
    give_up(receipt.problem);
  }
}

void ListDelivery::give_up(std::string_view reason) {
  problem_ = fmt::format("the {} list did not reach the station, so the old rules stay: {}",
                         lists_.back().name, reason);
}

}  // namespace redtag::hub
