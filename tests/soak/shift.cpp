#include "tests/soak/shift.hpp"

#include "platform/http/http_client.hpp"
#include "platform/http/unix_socket.hpp"
#include "tests/support/records.hpp"

namespace redtag::testing {
namespace {

constexpr unsigned kCardsPerRound = 20;
constexpr std::size_t kOpenEntries = 10;
// The oldest few, which freeing has to carry forward again and again.
constexpr std::size_t kNeverClosed = 5;

}  // namespace

std::vector<Json> Shift::call(std::string_view target, std::string_view body) const {
  const File socket = connect_to_unix_socket(station_.data() / "redtag.sock").value();
  const HttpAnswer answer = http_post(socket, target, body);
  if (answer.status != 200) fail(Fault::refused, "{}: {}", target, answer.body);
  return rows_of(answer.body);
}

Json Shift::status() const { return call("/v1/status").at(0); }

std::string Shift::new_cards(unsigned count) {
  std::string lines;
  for (unsigned made = 0; made < count; ++made) {
    lines += card(cards_++, 24, fmt::format("{:016X}{:016X}", random_(), random_())) + '\n';
    std::string padding;
    while (padding.size() < padding_) padding += fmt::format("-{:016x}", random_());
    lines.insert(lines.rfind('"'), padding);
  }
  return lines;
}

std::string Shift::new_bad_card(const std::string& page_hash, unsigned sightings) {
  std::string bad = bad_card(random_());
  seen_counts_[Hash<Shift>{sha256({bad, page_hash})}.hex()] = sightings;
  return bad;
}

void Shift::drop_page(std::uint64_t round) {
  const Scratch& folder = station_.folder();
  const std::string image = fmt::format("{:>4000}", round);
  const std::string records = new_cards(2) + new_bad_card(Hash<Shift>{sha256({image})}.hex(), 1);
  for (const auto& [extension, bytes] : {std::pair{"png", image}, {"jsonl", records}}) {
    rename(folder.write("scans/.draft", bytes),
           folder / fmt::format("scans/{}.{}", round, extension));
  }
}

void Shift::close_an_entry(bool correct) {
  const std::vector<Json> open = call("/v1/list");
  if (open.size() <= kOpenEntries) return;
  const std::string arguments = fmt::format(R"("by": "ada", "reason": "checked", "key": "{}")",
                                            open.at(kNeverClosed)["quarantine_key"].text());
  if (correct) {
    call("/v1/redrive",
         fmt::format(R"({{{}, "record_base64": "{}"}})", arguments, to_base64(new_cards(1))));
  } else {
    call("/v1/dismiss", fmt::format("{{{}}}", arguments));
  }
  ++closed_;
}

void Shift::work(std::uint64_t round) {
  call(fmt::format("/v1/records?report=failures&request_id={}", round), new_cards(kCardsPerRound));
  if (round % 10 == 0) drop_page(round);
  if (round % 10 == 5) {
    const std::string bad = new_bad_card(std::string(64, '0'), 2);
    call("/v1/records", bad + '\n' + bad);
  }
  if (round % 4 == 2) close_an_entry(round % 8 == 2);
  if (round % 100 == 40) call("/v1/halt?by=ada&reason=jam");
  if (round % 100 == 43) call("/v1/resume?by=ada&reason=cleared");
  if (round % 100 == 60) station_.rows({"status"});
  if (round % 100 == 70) fleet_.rows({"command", station_.id, "status"});
}

bool Shift::all_taken() const {
  const std::filesystem::directory_iterator scans(station_.folder() / "scans");
  return std::all_of(begin(scans), end(scans), [](auto& file) { return file.is_directory(); });
}

void Shift::expect_hub_has_it_all() const {
  std::map<std::string, std::uint64_t> hub_seen;
  for (const Json& entry : fleet_.rows({"list", "--state", "all"})) {
    hub_seen[entry["quarantine_key"].text()] = entry["seen_count"].number();
  }
  EXPECT_TRUE(hub_seen == seen_counts_);
  EXPECT_GE(closed_, 2U);
  EXPECT_EQ(fleet_.rows({"list"}).size(), seen_counts_.size() - closed_);

  std::vector<unsigned> filed(cards_);
  Process ledger(hub_command({"--dir", fleet_.hub_folder(), "--json", "ledger"}));
  while (const auto line = ledger.read_line()) {
    ++filed.at(std::stoull(Json::parse(*line)["ledger_key"].text().substr(3)));
  }
  EXPECT_EQ(std::ranges::count(filed, 1U), std::ssize(filed));

  const Json own = status();
  const Json view = fleet_.view_of(station_.id);
  EXPECT_EQ(view["synced"].number(), own["sequence"].number());
  EXPECT_TRUE(view["gaps"].elements().empty() && view["clashes"].elements().empty());
  EXPECT_EQ(own["open_entries"].number(), seen_counts_.size() - closed_);
}

}  // namespace redtag::testing
