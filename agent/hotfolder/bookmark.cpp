#include "agent/hotfolder/bookmark.hpp"

namespace redtag::hotfolder {
namespace {

constexpr std::size_t kMaxFailureBytes = std::size_t{512} * 1024;
constexpr std::size_t kMaxReceiptBytes = 4 * kMaxFailureBytes;

std::string failures_note(const std::string& note_name) { return "failures/" + note_name; }

}  // namespace

void Place::pass(const Record& record) {
  constexpr std::uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
  const std::string_view content = record.oversize ? record.oversize->hash.bytes() : record.payload;
  ++records;
  digest_before_last = digest;
  digest = digest * kOddMultiplier + entry_fingerprint(content, {});
}

bool Bookmark::failures_full() const { return failures.size() >= kMaxFailureBytes; }

void Bookmark::add_failures(std::string_view rows) {
  while (!rows.empty() && !failures_full()) failures.append(take_line(rows)) += '\n';
}

Bookmarks::Bookmarks(const Path& folder)
    : prefix_("hot/" + to_hex({sha256({folder.native()}).data(), 8}) + "/") {}

std::string Bookmarks::note_name(const std::string& name) const { return prefix_ + name; }

std::optional<Bookmark> Bookmarks::load(Transaction& store, const std::string& name) const {
  auto bookmark = store.note<Bookmark>(note_name(name));
  if (bookmark)
    bookmark->failures = store.note<std::string>(failures_note(note_name(name))).value_or("");
  return bookmark;
}

void Bookmarks::save(Transaction& store, const Bookmark& bookmark) const {
  const std::string note = note_name(bookmark.name);
  store.set_note(note, bookmark);
  if (store.note<std::string_view>(failures_note(note)).value_or("") != bookmark.failures) {
    store.set_note(failures_note(note), bookmark.failures);
  }
}

void Bookmarks::erase(Transaction& store, const std::string& name) const {
  store.erase_note(note_name(name));
  store.erase_note(failures_note(note_name(name)));
}

void Bookmarks::each(Transaction& store, const std::function<void(const Bookmark&)>& visit) const {
  store.tables().scan(TableId::notes, prefix_, [&](const Row& row) {
    const bool ours = row.key.starts_with(prefix_);
    if (ours) visit(from_bytes<Bookmark>(row.value));
    return ours;
  });
}

std::string receipt_of(const Bookmark& bookmark, Time now) {
  using enum Outcome;
  const Totals& totals = bookmark.totals;
  std::string receipt;
  JsonWriter json(receipt);
  json.object().text("file", bookmark.name).text("job", bookmark.job).text("at", format_time(now));
  if (!bookmark.page.empty()) json.text("page_hash", bookmark.page.hex());
  json.text_if_any("reason", bookmark.reason).number("records", totals.records());
  json.number("accepted", totals[accepted]).number("duplicate", totals[duplicate]);
  json.number("quarantined", totals[quarantined] + totals[seen_again]).number("held", totals[held]);
  json.number("refused", totals[refused]).number("skipped", totals[skipped]);
  if (totals[held] > 0) {
    json.text("held_notice",
              "Held records are judged after a resume, and this receipt will not change. Once "
              "`redtag status` shows none held, `redtag list --state all --job JOB` with this job "
              "lists those that were newly quarantined.");
  }

  std::uint64_t omitted = totals[quarantined] + totals[seen_again] + totals[refused];
  json.array("failures");
  for (std::string_view rows = bookmark.failures; !rows.empty(); --omitted)
    json.raw({}, take_line(rows));
  json.end_array().number("failures_omitted", omitted);
  json.text("bookmark", to_base64(to_bytes(bookmark))).end_line();
  return receipt;
}

std::optional<Bookmark> read_receipt(const Path& folder, const std::string& name) {
  try {
    const Json receipt = Json::parse(
        open_plain_file(folder / (name + std::string(kReceipt))).read(kMaxReceiptBytes));
    auto bookmark = from_bytes<Bookmark>(from_base64(receipt["bookmark"].text()).value_or(""));
    check_source({.job = bookmark.job});
    for (const Json& failure : receipt["failures"].elements())
      bookmark.add_failures(failure.print());
    bookmark.name = name;
    bookmark.destination.clear();
    return bookmark;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace redtag::hotfolder
