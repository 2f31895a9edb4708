#include "agent/store/store.hpp"

#include "agent/store/witness.hpp"

namespace redtag {
namespace {

constexpr std::string_view kOriginFile = "journal-id";
constexpr std::uint64_t kMaxDirtyPages = 1200;
constexpr std::uint64_t kPageBytes = 4096;

// LMDB would take an empty file for a new one and write to it.
Path data_file_in(const Path& folder) {
  Path file = folder / Store::kDataFile;
  if (exists(folder / kOriginFile) && !Database::has_content(file)) {
    fail(Fault::damaged, "{} is missing or empty, but this folder had a store", file.native());
  }
  return file;
}

}  // namespace

Store::Store(Path folder) : folder_(std::move(folder)), database_(data_file_in(folder_)) {
  if (!exists(folder_ / kOriginFile)) return;
  const std::string origin = recorded_origin(folder_);
  const auto witness = Witness::read(folder_);
  if (witness && witness->end.tally.origin == origin) reached_ = witness->end.tally.sequence;
  if (origin != Transaction(*this, Transaction::Access::read).tally().origin) {
    fail(Fault::damaged, "{} does not hold the journal that {} names; it was left as it is",
         (folder_ / kDataFile).native(), kOriginFile);
  }
  origin_recorded_ = true;
}

bool Store::exists_in(const Path& folder) {
  return exists(folder / kOriginFile) || Database::has_content(folder / kDataFile);
}

std::string Store::recorded_origin(const Path& folder) {
  if (!exists(folder / kOriginFile)) return {};
  return std::string(trimmed(File::for_reading(folder / kOriginFile).read(1024)));
}

// The data file is a store by itself; the origin without it would be a damaged one.
void Store::move(const Path& from, const Path& to) {
  for (const std::string_view name : {kDataFile, kOriginFile, Witness::kFile}) {
    if (name == Witness::kFile && !exists(from / name)) continue;
    std::filesystem::rename(from / name, to / name);
    sync_folder(to);
  }
}

Transaction::Transaction(Store& store, Access access)
    : store_(store),
      tables_(store.database_, access),
      state_(tables_.load<Anchor>(TableId::meta, kStateRow).value_or(Anchor{})),
      journal_(tables_, store.journal_buffers_, state_.position()),
      quarantine_(tables_, store.sighting_filter_, state_.tally.sequence),
      ledger_(tables_, store.line_filter_, state_.tally.sequence) {
  if (state_.tally.sequence == Sequence{} && tables_.rows(TableId::journal) > 0) {
    fail(Fault::damaged, "the store is damaged: it has a journal but no state");
  }
  if (state_.tally.sequence < store.reached_) {
    fail(Fault::damaged, "{} ends at event {}, but had come to event {}; it was left as it is",
         (store.folder_ / Store::kDataFile).native(), number_of(state_.tally.sequence),
         number_of(store.reached_));
  }
}

Transaction::~Transaction() {
  if (!uncommitted_) return;
  for (auto& block : store_.journal_buffers_.unpacked) block.lines.clear();
}

void Transaction::append(Event& event, const LineIdentity* identity) {
  event.sequence = state_.tally.sequence + 1;
  fold_in(event, identity);
  journal_.append(event);
}

void Transaction::begin_at(const Anchor& anchor) {
  set_anchor(anchor);
  state_ = anchor;
  journal_.begin_at(anchor.position());
  uncommitted_ = true;
}

void Transaction::replay(const Block& block, const EventVisitor& preview) {
  if (block.previous() != journal_.head()) {
    fail(Fault::malformed, "the block at event {} does not follow", number_of(block.first()));
  }
  EventReader reader;
  block.for_each_event(reader, [&](const Event& event) {
    if (preview) preview(event);
    fold_in(event, nullptr);
  });
  journal_.append(block);
}

void Transaction::lose_until(const Position& end) {
  if (end.sequence <= state_.tally.sequence) return;
  journal_.lose_until(end);
  state_.pass_over(end);
  uncommitted_ = true;
}

void Transaction::fold_in(const Event& event, const LineIdentity* identity) {
  uncommitted_ = true;
  fold(event, state_.tally);
  if (const QuarantineKey* key = entry_key_of(event)) quarantine_.fold_in(event, *key);
  for_each_filed(event, [&](const Line& line) {
    if (identity == nullptr) identity_.compute(line.json(), ledger_fields_of(event));
    ledger_.add(identity != nullptr ? *identity : identity_, event.sequence);
  });
  if (const auto* changed = event.as<RulesChanged>()) {
    tables_.put(TableId::rules, changed->rules.bytes(), changed->text);
  }
}

Anchor Transaction::anchor() {
  return tables_.load<Anchor>(TableId::meta, kAnchorRow).value_or(Anchor{});
}

void Transaction::set_anchor(const Anchor& anchor) {
  tables_.put(TableId::meta, kAnchorRow, to_bytes(anchor));
}

Acked Transaction::acked() {
  return tables_.load<Acked>(TableId::meta, kAckedRow).value_or(Acked{});
}

void Transaction::set_acked(const Acked& acked) {
  tables_.put(TableId::meta, kAckedRow, to_bytes(acked));
}

std::string Transaction::rules_text(const RulesHash& hash) {
  const auto text = tables_.get(TableId::rules, hash.bytes());
  if (!text) fail(Fault::not_found, "the store has no rule set {}", hash.hex());
  return std::string(*text);
}

bool Transaction::crowded() {
  const std::uint64_t pages = tables_.bytes_written() / kPageBytes + quarantine_.pages_to_write() +
                              ledger_.index().pages_to_write();
  return pages > kMaxDirtyPages;
}

void Transaction::commit() {
  if (uncommitted_) {
    state_.hash = journal_.head().hash;
    quarantine_.keys().flush();
    ledger_.index().flush();
    tables_.put(TableId::meta, kStateRow, to_bytes(state_));
  }
  const bool record_origin = !store_.origin_recorded_ && !state_.tally.origin.empty();
  std::optional<Witness> witness;
  if (tables_.bytes_written() > 0) witness = {anchor(), state_};
  tables_.commit();
  uncommitted_ = false;
  store_.reached_ = store_.line_filter_.covered = state_.tally.sequence;
  if (witness) {
    witness->start.tally.window = witness->end.tally.window = {};
    witness->write(store_.folder_, store_.witness_);
  }
  if (record_origin) {
    replace_file(store_.folder_ / kOriginFile, state_.tally.origin + "\n");
    store_.origin_recorded_ = true;
  }
}

}  // namespace redtag
