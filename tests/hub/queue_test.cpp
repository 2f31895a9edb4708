#include "hub/decisions/decisions.hpp"
#include "hub/queries/console_queries.hpp"
#include "tests/hub/rig.hpp"

namespace redtag::hub {
namespace {

std::string scan_of(std::string_view tail, std::string_view order, int chapter = 240) {
  return fmt::format(
      R"({{"aircraft_registration": "{}", "ata_chapter": {}, "part_number": "P-1", "work_order_id": "{}"}})",
      tail, chapter, order);
}

class Queries : public HubTest {
 protected:
  static Json answer(const Fill& query) { return Json::parse(json_object(query)); }
  static Strings column(const Json& list, std::string_view key) {
    Strings values;
    for (const Json& row : list.elements()) values.push_back(row[key].text());
    return values;
  }
  Json page(const QueueFilter& filter, std::string_view after = {}) {
    return answer([&](JsonWriter& json) { query_queue(hub, filter, after, json); });
  }
  Strings orders(const QueueFilter& filter) {
    return column(page(filter)["entries"], "work_order");
  }
  Json aircraft(const AircraftQuery& query) {
    return answer([&](JsonWriter& json) { query_aircraft(hub, query, json); });
  }
};

TEST_F(Queries, ASearchSeesThroughMisreadsAndBrokenJson) {
  Scribe one = enrolled("one");
  Scribe two = enrolled("one-b");
  one.quarantine(scan_of("n5I2-dl", "WO-1"));
  one.quarantine(scan_of("N908AN", "WO-2"));
  one.quarantine(scan_of("N512DL", "WO-3").substr(1));
  two.quarantine(scan_of("N908AN", "WO-2"));
  deliver({one.batch(), two.batch()});

  EXPECT_EQ(orders({.tail = "N512DL"}), (Strings{"WO-1", ""}));
  EXPECT_EQ(orders({.work_order = "wo 3"}), Strings{""});
  EXPECT_EQ(orders({.illegible = true}), Strings{""});
  EXPECT_EQ(orders({.station = "one-b"}), Strings{"WO-2"});
  EXPECT_EQ(orders({.tail = "N512DL", .station = "one-b"}), Strings{});
  EXPECT_EQ(orders({.tail = "%"}), Strings{});
}

TEST_F(Queries, TheQueueIsPagedOldestFirstWhateverArrivesFirst) {
  Scribe early = enrolled("early");
  Scribe late = enrolled("late");
  early.quarantine(bad_card(0));
  clock.advance(std::chrono::hours(1));
  for (std::uint64_t order = 1; order <= kRowsOnAPage; ++order) late.quarantine(bad_card(order));
  deliver({late.batch(), early.batch()});

  const Json first = page({});
  EXPECT_EQ(column(first["entries"], "work_order").front(), "WO-0");
  EXPECT_TRUE(first["more"].flag_or());
  const std::string last = column(first["entries"], "quarantine_key").back();
  dismiss(hub, last, kAnn, [](const Fill&) {});
  EXPECT_EQ(column(page({}, last)["entries"], "work_order"), Strings{"WO-50"});

  const Json causes = answer([&](JsonWriter& json) { query_causes(hub, {}, json); });
  EXPECT_EQ(causes["total"].number(), kRowsOnAPage);
  const std::string cause = column(causes["causes"], "cause").at(0);
  EXPECT_EQ(orders({.cause = cause}).size(), kRowsOnAPage);
  EXPECT_EQ(orders({.field = cause.substr(0, 3)}).size(), kRowsOnAPage);
  EXPECT_EQ(orders({.field = "part_number"}), Strings{});
}

TEST_F(Queries, AConflictWaitsInTheQueueUntilItIsSettled) {
  Scribe one = enrolled("one");
  Scribe two = enrolled("two");
  for (Scribe* scribe : {&one, &two}) scribe->quarantine(bad_card(1));
  one.correct(bad_card(1), card(1, 24));
  two.correct(bad_card(1), card(1, 25));
  deliver({one.batch()});
  EXPECT_EQ(orders({}), Strings{});
  deliver({two.batch()});
  EXPECT_EQ(orders({.state = "conflict"}), Strings{"WO-1"});
  settle(hub, key_of(bad_card(1)).hex(), 2, kAnn, [](const Fill&) {});
  EXPECT_EQ(orders({}), Strings{});
}

TEST_F(Queries, AnAircraftHasItsOwnLinesAndNamesTheStationsInDoubt) {
  Scribe heard = enrolled("heard");
  enrolled("silent");
  heard.accept(scan_of("G-ABCD", "WO:1", 24));
  heard.accept(scan_of("G-ABCDE", "WO-1", 24));
  heard.accept(scan_of("G-ABCD", "WO-12", 24));
  deliver({heard.batch(), heard.status()});

  const auto keys = [&](const AircraftQuery& query) {
    return column(aircraft(query)["lines"], "ledger_key");
  };
  EXPECT_EQ(keys({.tail = "gabcd"}), (Strings{"WO-12:G-ABCD", "WO:1:G-ABCD"}));
  EXPECT_EQ(keys({.tail = "G-ABCD", .before = 3}), Strings{"WO:1:G-ABCD"});
  EXPECT_EQ(keys({.work_order = "wo-1"}), Strings{"WO-1:G-ABCDE"});
  EXPECT_EQ(keys({.tail = "G-ABCD", .work_order = "WO-1"}), Strings{});
  const auto doubted = [&] { return column(aircraft({"N1"})["doubtful_stations"], "station_id"); };
  EXPECT_EQ(doubted(), Strings{"silent"});
  heard.accept(card(9));
  deliver({heard.status()});
  EXPECT_EQ(doubted(), (Strings{"heard", "silent"}));
}

}  // namespace
}  // namespace redtag::hub
