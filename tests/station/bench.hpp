#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/operations/operation.hpp"
#include "agent/station/record_batch.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/records.hpp"
#include "tests/support/station_program.hpp"

namespace redtag::testing {

// A station in this process, on a real store and a fake clock.
class Bench {
 public:
  explicit Bench(const Policy& policy = {}) {
    config.data = scratch_.path();
    config.policy = policy;
    restart();
  }

  // Takes up any change to `config`.
  void restart() {
    station_.reset();
    station_.emplace(config, clock);
  }

  Station& station() { return *station_; }

  std::vector<Json> submit(std::string_view json_lines, const PageHash& page = {}) {
    RecordBatch batch;
    for (std::uint64_t line = 1; !json_lines.empty(); ++line)
      batch.add({line, take_line(json_lines)});
    Submission submission{.source = {.page = page}, .records = batch.bytes()};
    for (Submission* const only = &submission; !submission.records.empty();)
      station().submit({&only, 1});
    return rows_of(submission.verdicts);
  }

  std::vector<Json> perform(std::string_view operation, std::string_view arguments = "{}") {
    std::string rows;
    Page page;
    do {
      page = perform_step(station(), operation_named(operation),
                          Json::parse(arguments, Fault::usage), page.next);
      rows += page.output;
    } while (!page.next.empty());
    return rows_of(rows);
  }

  Json ask(std::string_view operation, std::string_view arguments = "{}") {
    return perform(operation, arguments).at(0);
  }
  std::uint64_t count(std::string_view field) { return ask("status")[field].number(); }
  Json show(const std::string& key) {
    return ask("show", json_object([&](JsonWriter& json) { json.text("key", key); }));
  }
  Json redrive(const std::string& key, std::string_view record) {
    return ask("redrive", json_object([&](JsonWriter& json) {
                 json.text("key", key).bytes("record", record).text("by", "ana");
               }));
  }

  // As the hub's ack of everything would.
  void ack_all() {
    station().write([](Desk& desk) {
      desk.store.set_acked({desk.store.journal().head(), desk.now});
    });
  }

  static std::string signed_for(const std::string& key) {
    return json_object(
        [&](JsonWriter& json) { json.text("key", key).text("by", "ana").text("reason", "test"); });
  }
  static constexpr std::string_view kSigned = R"({"by": "ana", "reason": "test"})";

  Config config;
  FakeClock clock;

 private:
  Scratch scratch_;
  std::optional<Station> station_;
};

}  // namespace redtag::testing
