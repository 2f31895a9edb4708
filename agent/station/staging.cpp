#include "agent/station/staging.hpp"

#include "agent/station/halt.hpp"
#include "agent/station/station.hpp"

namespace redtag {

Staging::Staging(const Config& config, const Clock& clock)
    : config_(config), clock_(clock), path_(config.data / "rebuilding") {
  remove_all(path_);
  make_folder(path_, 0770);
}

Staging::~Staging() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

void Staging::commit() {
  if (open_) open_->commit();
  open_.reset();
}

Transaction& Staging::store() {
  if (!store_) store_.emplace(path_);
  if (open_ && open_->crowded()) commit();
  return open_ ? *open_ : open_.emplace(*store_, Transaction::Access::write);
}

Desk Staging::desk() {
  Transaction& open = store();
  return {open,         config_.rules,       moment_of(clock_, open.tally()),
          config_.data, config_.quota_bytes, document_,
          identity_};
}

Verification Staging::verify() {
  commit();
  Verification check;
  while (!check.advance(store())) {
  }
  return check;
}

void Staging::put_in_place() {
  commit();
  store_.reset();
  Store::move(path_, config_.data);
}

bool keep_rules_in_force(Desk& desk, const Config& config, RulesHash wanted) {
  if (desk.store.tables().get(TableId::rules, wanted.bytes())) return true;
  desk.record(RulesChanged{config.rules.hash(), config.rules.text()});
  if (wanted == config.rules.hash()) return true;
  const std::string cause =
      fmt::format("the history lacks the rule set {} that was in force; configure or push it again",
                  wanted.hex().substr(0, 12));
  halt(desk, {.reason = cause});
  return false;
}

}  // namespace redtag
