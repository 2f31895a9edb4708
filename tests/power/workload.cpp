#include "tests/power/workload.hpp"

#include <thread>

#include "platform/http/http_client.hpp"
#include "platform/http/unix_socket.hpp"

namespace redtag::testing {
namespace {

constexpr int kGoodChapter = 24;
constexpr int kChapterForWiderRules = 240;
constexpr int kHopelessChapter = 2400;

}  // namespace

Workload::Workload(Fleet& fleet, Dice& dice)
    : fleet_(fleet), dice_(dice), station_(fleet.enroll("s1")), keeps_all_pages_(dice.one_in(2)) {
  std::string rules = read_file(source_root() / "config/rules/mro-basic.json", 1U << 16U);
  station_.folder().write("basic.json", rules);
  station_.folder().write("wider.json", rules.replace(rules.find("100"), 3, "999"));
  create_directories(scans());
  choose_rules();
}

void Workload::choose_rules() const {
  station_.point_at(
      Fleet::url(fleet_.port()),
      fmt::format(R"("rules": "{}.json", "pages": {{"keep": "{}"}},
      "store": {{"max_mb": 1}}, "halt": {{"threshold": 1}},
      "hot_folders": [{{"path": "scans", "expect_images": true, "settle_seconds": 0.01}}],)",
                  dice_.one_in(4) ? "wider" : "basic", keeps_all_pages_ ? "all" : "needed"));
}

// A long, random work order soon fills the store.
std::string Workload::new_card(int chapter) {
  std::string order = fmt::format("{}-", ++serial_);
  while (order.size() < 400) order += fmt::format("{:08x}", dice_.below(std::uint64_t{1} << 32U));
  return fmt::format(
      R"({{"aircraft_registration": "N512DL", "ata_chapter": {}, "part_number": "P-1", "work_order_id": "{}"}})",
      chapter, order);
}

std::string Workload::new_job(bool insisted_on) {
  std::string job = fmt::format("job-{}", ++serial_);
  Delivery& delivery = logbook_.deliveries[job];
  delivery.insisted_on = insisted_on;
  for (std::uint64_t count = 1 + dice_.below(40); count > 0; --count) {
    const int bad = dice_.one_in(4) ? kHopelessChapter : kChapterForWiderRules;
    delivery.records.push_back(new_card(dice_.one_in(25) ? bad : kGoodChapter));
    if (dice_.one_in(8)) delivery.records.push_back(delivery.records.back());
  }
  return job;
}

std::optional<std::vector<Json>> Workload::call(const std::string& target,
                                                std::string_view body) const {
  std::string answer;
  try {
    const auto socket = connect_to_unix_socket(station_.data() / "redtag.sock");
    if (!socket) return std::nullopt;
    answer = http_post(*socket, target, body).body;
  } catch (const Error&) {
    return std::nullopt;
  }
  std::vector<Json> rows = rows_of(answer);
  if (rows.empty() || !rows.back()["error"]) return rows;
  // Such as a correction of an entry that a bulk re-drive has just closed.
  const std::string code = rows.back()["code"].text();
  require(code == "full" || (code == "refused" && !target.starts_with("/v1/records")), "{}: {}",
          target, rows.back().print());
  rows.pop_back();
  return rows;
}

void Workload::send_records() {
  if (!unanswered_job_) unanswered_job_ = new_job(true);
  Delivery& delivery = logbook_.deliveries.at(*unanswered_job_);
  const auto rows =
      call(fmt::format("/v1/records?job={0}&request_id={0}", *unanswered_job_), delivery.text());
  if (!rows) return;
  for (std::size_t at = delivery.reported.size(); at < rows->size(); ++at) {
    delivery.reported.push_back(rows->at(at)["verdict"].text());
  }
  if (rows->size() == delivery.records.size()) unanswered_job_.reset();
}

void Workload::drop_file() {
  const std::string job = new_job(true);
  Delivery& delivery = logbook_.deliveries.at(job);
  delivery.image = job + std::string(dice_.below(30'000), '#');
  replace_file(scans() / (job + ".png"), delivery.image);
  replace_file(scans() / (job + ".jsonl"), delivery.text());
}

void Workload::decide(std::string_view operation, std::string_view arguments) {
  const std::string reason = fmt::format("{}-{}", operation, ++serial_);
  const auto rows = call(fmt::format("/v1/{}?by=ada&reason={}{}", operation, reason, arguments));
  for (const Json& row : rows.value_or(std::vector<Json>())) {
    const std::string outcome = row["outcome"].text_or();
    if (row["changed"].flag_or() || outcome == "committed" || outcome == "dismissed") {
      logbook_.decisions.emplace(reason, row["quarantine_key"].text_or());
    }
  }
}

void Workload::close_an_entry() {
  const auto open = call("/v1/list");
  if (!open || open->empty()) return;
  const std::string key = "&key=" + open->front()["quarantine_key"].text();
  if (dice_.one_in(2)) return decide("dismiss", key);
  std::string correction = "&record=";
  for (const char letter : new_card(kGoodChapter)) correction += '%' + to_hex({&letter, 1});
  decide("redrive", key + correction);
}

void Workload::act() {
  const std::uint64_t roll = unanswered() ? 0 : dice_.below(100);
  if (roll < 40) return send_records();
  if (roll < 55) return drop_file();
  if (roll < 73) return close_an_entry();
  if (roll < 78) return decide("redrive-all");
  if (roll < 82) return decide("halt");
  if (roll < 92) return decide("resume");
  // Images travel only once the journal has been acked.
  std::this_thread::sleep_for(Milliseconds(dice_.below(100)));
}

void Workload::finish() {
  const auto no_file_waits = [&] {
    const std::filesystem::directory_iterator files(scans());
    return std::all_of(begin(files), end(files), [](auto& file) { return file.is_directory(); });
  };
  const auto status = [&] { return call("/v1/status").value().at(0); };
  const auto await = [&](const auto& condition) {
    const bool came = eventually(condition);
    require(came, "the station does not catch up: {}\n{}{}", status().print(),
            station_.agent().err(), fleet_.hub_log());
  };
  decide("resume");
  await([&] {
    if (unanswered()) send_records();
    return !unanswered() && no_file_waits() && status()["held"].number() == 0;
  });
  // They go one at a time, which on a busy machine takes longer in all than a test waits.
  while (const std::uint64_t pages = status()["pages_waiting"].number()) {
    await([&] { return status()["pages_waiting"].number() < pages; });
  }
  await([&] { return status()["unsynced"].number() == 0; });
}

}  // namespace redtag::testing
