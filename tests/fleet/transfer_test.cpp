#include <atomic>

#include "agent/protocol/parts.hpp"
#include "tests/fleet/fleet_test.hpp"
#include "tests/fleet/meddler.hpp"
#include "tests/support/relay.hpp"

namespace redtag::testing {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kAnyFileBytes = std::size_t{16} << 20U;

struct ScannedPage {
  std::string image;
  std::string hash;
  std::string key;
};

// Quarantines a record with an image of this size. It ends in spacing, which must not be trimmed.
ScannedPage scan_page(const StationProgram& station, std::uint64_t order, std::size_t size) {
  const std::string image = random_bytes(size - 2) + " \n";
  const Path file = station.folder().write("page.png", image);
  const Json verdict = station.row({"submit", "--page", file, "-"}, bad_card(order));
  return {image, PageHash{sha256({image})}.hex(), verdict["quarantine_key"].text()};
}

bool station_saw_acked(const StationProgram& station, const ScannedPage& page) {
  return eventually([&] { return exists(station.data() / "pages/acked" / page.hash); });
}

bool hub_shows(const Fleet& fleet, const ScannedPage& page) {
  const Path saved = fleet.scratch() / "saved.png";
  return fleet.run({"show", page.key, "--page", saved}).status == 0 &&
         read_file(saved, kAnyFileBytes) == page.image;
}

std::uint64_t bytes_in(const Path& folder) {
  std::error_code gone;
  std::uint64_t bytes = 0;
  for (const Path& file : fs::directory_iterator(folder, gone)) {
    const std::uint64_t size = fs::file_size(file, gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

TEST(PageTransfer, APageReachesTheHubOnceAndVerifyFindsDamageToIt) {
  Fleet fleet;
  Relay relay(fleet.port());
  FleetStation& station = fleet.enroll("s1");
  station.start();
  const ScannedPage page = scan_page(station, 1, 700'000);
  ASSERT_TRUE(station_saw_acked(station, page));
  EXPECT_TRUE(hub_shows(fleet, page));
  EXPECT_EQ(fleet.rows({"verify"}).front()["pages"].number(), 1U);

  FleetStation& other = fleet.enroll("s2");
  other.point_at(Fleet::url(relay.port()));
  other.row({"submit", "--page", station.folder() / "page.png", "-"}, bad_card(2));
  other.start();
  ASSERT_TRUE(station_saw_acked(other, page));
  EXPECT_LT(relay.bytes_to_target(), page.image.size() / 2);

  replace_file(fleet.hub_folder() / "pages" / page.hash, "rot");
  EXPECT_TRUE(ends_with(fleet.run({"verify"}), 1, page.hash));
  EXPECT_TRUE(
      ends_with(fleet.run({"show", page.key, "--page", fleet.scratch() / "x"}), 1, "damaged"));
  fs::remove(fleet.hub_folder() / "pages" / page.hash);
  EXPECT_TRUE(ends_with(fleet.run({"verify"}), 1, page.hash + " has been removed"));
}

TEST(PageTransfer, ItGoesOnAtTheHubsOffsetAfterEitherEndIsKilledAndCommandsOvertakeIt) {
  Fleet fleet;
  Relay relay(fleet.port());
  FleetStation& station = fleet.enroll("s1");
  station.point_at(Fleet::url(relay.port()));
  const ScannedPage page = scan_page(station, 1, 3'000'000);
  const auto arrived = [&] { return bytes_in(fleet.hub_folder() / "incoming"); };
  relay.throttle(150'000);
  station.start();
  ASSERT_TRUE(eventually([&] { return arrived() > 20'000; }));
  feed(station, cards(10, 100));
  ASSERT_TRUE(Fleet::drained(station));
  fleet.rows({"command", "s1", "status", "--wait", "60"});
  EXPECT_TRUE(exists(station.data() / "pages/waiting" / page.hash));
  EXPECT_TRUE(
      ends_with(fleet.run({"show", page.key, "--page", fleet.scratch() / "x"}), 1, "yet to send"));

  relay.throttle(1'000'000);
  ASSERT_TRUE(eventually([&] { return arrived() > 1'000'000; }));
  station.stop(SIGKILL);
  station.start();
  ASSERT_TRUE(eventually([&] { return arrived() > 1'500'000; }));
  fleet.stop_hub(SIGKILL);
  fleet.start_hub();
  ASSERT_TRUE(station_saw_acked(station, page));
  EXPECT_TRUE(hub_shows(fleet, page));
  EXPECT_LT(relay.bytes_to_target(), page.image.size() + 1'000'000);
  EXPECT_EQ(arrived(), 0U);
}

TEST(PageTransfer, NoPageLeavesWhileTheJournalHasABacklog) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  std::atomic<bool> losing = true;
  Meddler meddler(fleet, station, [&](Channel channel, MqttMessage message) {
    return channel == Channel::journal && losing ? std::vector<MqttMessage>{}
                                                 : std::vector{std::move(message)};
  });
  station.point_at(meddler.url());
  const ScannedPage page = scan_page(station, 1, 5000);
  station.start();
  ASSERT_TRUE(link_says(station, "the hub has not answered"));
  EXPECT_TRUE(meddler.heard(Channel::page).empty());
  losing = false;
  EXPECT_TRUE(station_saw_acked(station, page));
}

TEST(PageTransfer, BadFilesAreSetAsideAndHoldUpNoOther) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  const Path waiting = station.data() / "pages/waiting";
  std::vector<ScannedPage> pages;
  for (std::uint64_t order = 0; order < 6; ++order)
    pages.push_back(scan_page(station, order, 5000));
  replace_file(waiting / pages[0].hash, "rot");
  fs::resize_file(waiting / pages[1].hash, kMaxTransferBytes + 1);
  fs::remove(waiting / pages[2].hash);
  fs::create_symlink("nowhere", waiting / pages[2].hash);
  station.start();
  for (std::size_t index = 3; index < pages.size(); ++index) {
    ASSERT_TRUE(station_saw_acked(station, pages[index]));
  }
  for (const std::string_view reason : {"does not have that hash", "256 MiB", "is missing"}) {
    EXPECT_TRUE(eventually([&] { return mentions(station.agent().err(), reason); })) << reason;
  }
  EXPECT_TRUE(mentions(station.run({"status"}).out, "is set aside"));
  EXPECT_EQ(fleet.rows({"verify"}).front()["pages"].number(), 3U);

  replace_file(waiting / pages[0].hash, pages[0].image);
  EXPECT_TRUE(station_saw_acked(station, pages[0]));
}

TEST(PageTransfer, AHubThatLostOnlyPagesGetsThemAgain) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  station.start();
  const ScannedPage page = scan_page(station, 1, 50'000);
  ASSERT_TRUE(station_saw_acked(station, page));
  fleet.stop_hub(SIGTERM);
  fs::remove_all(fleet.hub_folder() / "pages");
  fleet.start_hub();
  EXPECT_TRUE(eventually([&] { return hub_shows(fleet, page); }));
}

TEST(PageTransfer, AStickCarriesPagesOutAndReceiptsBackAndADamagedCopyKeepsItsPageWaiting) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  const ScannedPage good = scan_page(station, 1, 5000);
  const ScannedPage spoilt = scan_page(station, 2, 5000);
  const Scratch stick;
  const auto export_to_stick = [&] { return station.row({"export", stick.path()})["file"].text(); };
  const std::string file = export_to_stick();
  replace_file(stick / "s1.pages" / spoilt.hash, "rot");
  EXPECT_TRUE(ends_with(fleet.run({"import", file}), 1, spoilt.hash));
  EXPECT_TRUE(hub_shows(fleet, good));

  replace_file(
      stick / "s1.pages/receipts" / spoilt.hash,
      Receipt{.file = sha256({spoilt.image}), .whole = true}.sign("s1", PrivateKey::generate()));
  EXPECT_TRUE(ends_with(station.run({"ack", file + ".ack"}), 1, "not signed by a trusted key"));
  EXPECT_TRUE(mentions(station.run({"status"}).out, "1 image waiting for the hub"));
  EXPECT_FALSE(exists(stick / "s1.pages" / good.hash));

  const std::string second = export_to_stick();
  EXPECT_EQ(fleet.rows({"import", second}).front()["pages"].number(), 1U);
  station.row({"ack", second + ".ack"});
  EXPECT_TRUE(hub_shows(fleet, spoilt));
  EXPECT_EQ(station.count("pages_waiting"), 0U);
}

// Rules under which a part number must be in that list.
Path rules_with_parts(const Fleet& fleet, const std::string& list_hash) {
  std::string text = read_file(source_root() / "config/rules/mro-basic.json", kAnyFileBytes);
  text.insert(1, fmt::format(R"("x-redtag": {{"lists": {{"parts": {{"field": "part_number",
                                "sha256": "{}"}}}}}},)",
                             list_hash));
  return fleet.scratch().write("rules.json", text);
}

std::string listed_parts(std::size_t count) {
  std::string csv = "Bin;Part\r\n";
  for (std::size_t part = 0; part < count; ++part) csv += fmt::format("A;PART{}\r\n", part);
  return csv;
}

std::string add_parts(const Fleet& fleet, std::size_t count) {
  return fleet.rows({"lists", "add", "-", "--column", "part"}, listed_parts(count))
      .front()["sha256"]
      .text();
}

void expect_list_in_force(const StationProgram& station) {
  EXPECT_EQ(station.row({"submit", "-"}, card(901, 24, "PART7"))["verdict"].text(), "accepted");
  EXPECT_EQ(station.row({"submit", "-"}, card(902, 24, "PARTX"))["verdict"].text(), "quarantined");
}

TEST(ListTransfer, RulesThatNameAnUnknownListAreRefusedAtTheHub) {
  Fleet fleet;
  fleet.enroll("s1");
  const Path rules = rules_with_parts(fleet, std::string(64, 'a'));
  EXPECT_TRUE(ends_with(fleet.run({"rules", "push", rules, "--all"}), 2, "`lists add`"));
  EXPECT_TRUE(fleet.rows({"commands", "--all"}).empty());
}

TEST(ListTransfer, AnOfflineStationGetsItLaterAcrossKillsAndTheHubJudgesByIt) {
  Fleet fleet;
  Relay relay(fleet.port());
  FleetStation& station = fleet.enroll("s1");
  station.point_at(Fleet::url(relay.port()));
  const std::string hash = add_parts(fleet, 100'000);
  fleet.rows({"rules", "push", rules_with_parts(fleet, hash), "--all"});
  const auto arrived = [&] { return bytes_in(station.data() / "incoming"); };
  relay.throttle(200'000);
  station.start();
  const std::string old_rules = station.row({"status"})["rules"].text();
  ASSERT_TRUE(eventually([&] { return arrived() > 100'000; }));
  station.stop(SIGKILL);
  fleet.stop_hub(SIGKILL);
  EXPECT_EQ(station.row({"status"})["rules"].text(), old_rules);

  const std::uint64_t before = arrived();
  fleet.start_hub();
  station.start();
  ASSERT_TRUE(eventually([&] { return arrived() != before; }));
  EXPECT_GT(arrived(), before);
  relay.throttle(0);
  ASSERT_TRUE(eventually([&] { return station.row({"status"})["rules"].text() != old_rules; }));
  expect_list_in_force(station);
  ASSERT_TRUE(Fleet::drained(station));
  const Path exported = fleet.rows({"export", fleet.scratch() / "out"}).front()["file"].text();
  EXPECT_LT(bytes_in(exported.parent_path()), 20'000U);

  const std::string key = fleet.rows({"list"}).front()["quarantine_key"].text();
  fleet.rows({"redrive", key, "-"}, card(902, 24, "PARTY"), 1);
  fleet.rows({"redrive", key, "-"}, card(902, 24, "PART8"));
  const std::string line = std::to_string(fleet.rows({"ledger"}).back()["line"].number());
  fleet.rows({"amend", line, "-", "--reason", "misread"}, card(902, 24, "PARTZ"), 1);
  fleet.rows({"amend", line, "-", "--reason", "misread"}, card(902, 24, "PART9"));
  EXPECT_EQ(fleet.rows({"verify"}).front()["lists"].number(), 1U);
}

TEST(ListTransfer, ADamagedListFailsThePushAtTheHubAndIsReplacedAtAStation) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  station.start();
  const std::string hash = add_parts(fleet, 100);
  const Arguments push{"rules", "push", rules_with_parts(fleet, hash), "--all", "--wait", "60"};
  replace_file(fleet.hub_folder() / "lists" / hash, "redtag-list 1\nROT\n");
  EXPECT_TRUE(mentions(fleet.rows(push, {}, 1).front().print(), "the parts list did not reach"));
  EXPECT_EQ(station.count("last_command"), 0U);

  add_parts(fleet, 100);
  make_folder(station.data() / "lists");
  replace_file(station.data() / "lists" / hash, "redtag-list 1\nROT\n");
  fleet.rows(push);
  expect_list_in_force(station);
}

TEST(ListTransfer, AStationFreesAListThatTwoPushesInARowDoNotNeedAndGetsItAgain) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  station.start();
  const auto push = [&](std::size_t parts) {
    const std::string hash = add_parts(fleet, parts);
    fleet.rows({"rules", "push", rules_with_parts(fleet, hash), "--all", "--wait", "60"});
    return station.data() / "lists" / hash;
  };
  const Path first = push(10);
  const Path second = push(11);
  EXPECT_TRUE(exists(first));
  push(12);
  EXPECT_FALSE(exists(first));
  EXPECT_TRUE(exists(second));
  push(10);
  expect_list_in_force(station);
}

TEST(ListTransfer, AHaltGoesAheadOfASlowPushAndAResumeWaitsUntilItIsCancelled) {
  Fleet fleet;
  Relay relay(fleet.port());
  FleetStation& station = fleet.enroll("s1");
  station.point_at(Fleet::url(relay.port()));
  const Path rules = rules_with_parts(fleet, add_parts(fleet, 100'000));
  fleet.rows({"rules", "push", rules, "--all"});
  relay.throttle(10'000);
  station.start();
  ASSERT_TRUE(eventually([&] { return bytes_in(station.data() / "incoming") > 0; }));
  fleet.rows({"command", "s1", "halt", "--reason", "drill", "--wait", "60"});
  fleet.rows({"command", "s1", "resume", "--reason", "over", "--wait", "1"}, {}, 1);
  fleet.rows({"cancel", "1"});
  EXPECT_TRUE(eventually([&] { return station.run({"gate"}).status == 0; }));
  EXPECT_EQ(bytes_in(station.data() / "lists"), 0U);
}

TEST(Transfers, BothWorkThroughABrokerThatTakesPacketsOf1KB) {
  Fleet fleet("max_packet_size 1024");
  FleetStation& station = fleet.enroll("s1");
  station.start();
  const ScannedPage page = scan_page(station, 1, 300'000);
  fleet.rows({"rules", "push", rules_with_parts(fleet, add_parts(fleet, 30'000)), "--all", "--wait",
              "60"});
  expect_list_in_force(station);
  ASSERT_TRUE(station_saw_acked(station, page));
  EXPECT_TRUE(hub_shows(fleet, page));

  fleet.stop_hub(SIGTERM);
  fs::remove_all(fleet.hub_folder() / "pages");
  fleet.start_hub();
  EXPECT_TRUE(eventually([&] { return hub_shows(fleet, page); }));
}

TEST(Transfers, BothSurviveRepeatedLostAndAlteredParts) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  std::map<Channel, unsigned> large;
  Meddler meddler(fleet, station, [&](Channel channel, MqttMessage message) {
    const bool part = message.payload.size() > 8000;
    const unsigned number = part ? ++large[channel] : 0;
    if (number == 2) return std::vector<MqttMessage>{};
    if (number == 4) message.payload.back() ^= 1;
    return std::vector{message, message};
  });
  station.point_at(meddler.url());
  station.start();
  const ScannedPage page = scan_page(station, 1, 200'000);
  fleet.rows({"rules", "push", rules_with_parts(fleet, add_parts(fleet, 20'000)), "--all", "--wait",
              "60"});
  expect_list_in_force(station);
  ASSERT_TRUE(station_saw_acked(station, page));
  EXPECT_TRUE(hub_shows(fleet, page));
  EXPECT_TRUE(mentions(fleet.run({"rejected"}).out, "not those that were signed"));
}

}  // namespace
}  // namespace redtag::testing
