#include <fcntl.h>
#include <sys/stat.h>

#include <random>

#include "tests/scanner/site.hpp"

namespace redtag::testing {
namespace {

constexpr std::string_view kIndexHeader =
    "Aircraft Registration;ATA Chapter;Part Number;Work Order ID\r\n";

class HotFolderTest : public Site {
 protected:
  // By default an unfinished file waits for longer than any test.
  void configure(std::string_view settings = R"("unfinished_seconds": 3600)",
                 std::string_view more = "") const {
    station.configure(
        fmt::format(R"({{{} "halt": {{"threshold": 1}}, "hot_folders": [{{"path": "in",
        "settle_seconds": 0.05, "sweep_seconds": 0.05, {}}}]}})",
                    more, settings));
  }
  void start(std::string_view settings = R"("unfinished_seconds": 3600)",
             std::string_view more = "") {
    configure(settings, more);
    station.start();
  }
  void append(const Path& name, std::string_view bytes) const {
    File::open(at(name), O_WRONLY | O_APPEND | O_CREAT).write(bytes);
  }
  void rename_in(const std::string& name, std::string_view bytes) const {
    rename(write("in/" + name + ".tmp", bytes), at("in/" + name));
  }
  // Waits for it.
  Json receipt(const std::string& shelved) const {
    EXPECT_TRUE(appears(shelved + ".receipt")) << shelved;
    return Json::parse(text(shelved + ".receipt"));
  }
  std::vector<std::string> files_in(const Path& folder, std::string_view extension) const {
    std::vector<std::string> names;
    if (!has(folder)) return names;
    for (const auto& entry : std::filesystem::directory_iterator(at(folder))) {
      if (entry.path().extension() == extension) names.push_back(entry.path());
    }
    return names;
  }
  std::uint64_t on_receipts(std::string_view field) const {
    std::uint64_t sum = 0;
    for (const std::string& name : files_in("in/done", ".receipt"))
      sum += Json::parse(text(name))[field].number();
    return sum;
  }
  void expect_each_once(std::uint64_t records) const {
    EXPECT_TRUE(eventually([&] { return on_receipts("records") >= records; }));
    EXPECT_EQ(on_receipts("records"), records);
    EXPECT_EQ(station.count("received"), records);
    EXPECT_EQ(station.count("duplicate"), 0U);
    EXPECT_EQ(station.count("quarantined"), on_receipts("quarantined"));
    EXPECT_EQ(station.count("quarantined"), station.count("open_entries"));
  }
};

TEST_F(HotFolderTest, AReceiptWithHeldRecordsSaysWhereTheirVerdictsWillBe) {
  start();
  rename_in("early.jsonl", cards(1, 2));
  EXPECT_FALSE(receipt("in/done/early.jsonl")["held_notice"]);
  halt();
  rename_in("late.jsonl", cards(3, 4, 2));
  const Json late = receipt("in/done/late.jsonl");
  EXPECT_EQ(late["held"].number(), 4U);
  EXPECT_THAT(late["held_notice"].text(), HasSubstr("`redtag list --state all --job JOB`"));
  resume();
  EXPECT_EQ(station.rows({"list", "--state", "all", "--job", late["job"].text()}).size(), 2U);
}

TEST_F(HotFolderTest, TakesEveryFormatThatWasThereBeforeItStarted) {
  write("in/a.jsonl", cards(1, 3, 2));
  write("in/b.JSON", "[" + card(4) + ",\n" + card(5) + "]");
  write("in/c.csv", std::string(kIndexHeader) + "N512DL;24;P-1;WO-6\r\n");
  write("in/d.txt", card(7));
  start();
  expect_each_once(7);
  EXPECT_EQ(text("in/done/a.jsonl"), cards(1, 3, 2));
  EXPECT_FALSE(has("in/a.jsonl"));
  const Json failure = receipt("in/done/a.jsonl")["failures"].elements().at(0);
  EXPECT_EQ(failure["line"].number(), 2U);
  EXPECT_EQ(station.row({"list", "--job", "a"})["quarantine_key"].text(),
            failure["quarantine_key"].text());
}

TEST_F(HotFolderTest, HalfARecordWaitsForItsOtherHalf) {
  start();
  const std::string lines = cards(1, 2);
  const std::string row = std::string(kIndexHeader) + "N512DL;24;P-1;WO-345\r\n";
  const std::string pretty = "{\n  " + card(4).substr(1) + "\n";
  write("in/a.jsonl", lines.substr(0, lines.size() - 9));
  write("in/b.csv", row.substr(0, row.size() - 3));
  write("in/c.json", pretty.substr(0, 2));
  write("in/d.jsonl", "");
  ASSERT_TRUE(reaches("accepted", 1));
  linger();
  EXPECT_EQ(station.count("received"), 1U);

  append("in/a.jsonl", lines.substr(lines.size() - 9));
  append("in/b.csv", "5\r\n");
  append("in/c.json", pretty.substr(2));
  append("in/d.jsonl", card(5));
  expect_each_once(5);
  EXPECT_EQ(station.count("accepted"), 5U);
  EXPECT_EQ(station.rows({"ledger", "--key", "WO-345:N512DL"}).size(), 1U);
}

TEST_F(HotFolderTest, ASlowWriterHasNoHalfRecordTaken) {
  start();
  const std::string lines = cards(1, 3);
  {
    const File writer = File::open(at("in/a.jsonl"), O_WRONLY | O_CREAT);
    for (std::size_t done = 0; done < lines.size(); done += 35) {
      writer.write(lines.substr(done, 35));
      // Longer than the file takes to settle.
      std::this_thread::sleep_for(Milliseconds(120));
    }
  }
  expect_each_once(3);
  EXPECT_EQ(station.count("accepted"), 3U);
}

TEST_F(HotFolderTest, WhatStaysUnfinishedIsTakenAsItIs) {
  start(R"("unfinished_seconds": 0.2)");
  write("in/cut.jsonl", cards(1, 1) + "{\"ata");
  write("in/empty.json", "");
  write("in/saved.csv", std::string(kIndexHeader) + "N512DL;24;P-1;WO-3");
  EXPECT_EQ(receipt("in/done/cut.jsonl")["quarantined"].number(), 1U);
  EXPECT_EQ(receipt("in/done/empty.json")["records"].number(), 0U);
  expect_each_once(3);
}

TEST_F(HotFolderTest, ARenameOrAMarkerNeedsNoSettling) {
  station.configure(
      R"({"hot_folders": [{"path": "in", "settle_seconds": 3600, "sweep_seconds": 3600}]})");
  station.start();
  for (const char* name : {"in/still.json", "in/.hidden.json", "in/x.json.part"})
    write(name, card(1));
  rename_in("renamed.jsonl", "{\"cut");
  write("in/marked.json", card(2));
  write("in/marked.json.done", "");
  expect_each_once(2);
  EXPECT_TRUE(has("in/still.json") && has("in/.hidden.json") && has("in/x.json.part"));
  EXPECT_FALSE(has("in/marked.json.done"));
}

TEST_F(HotFolderTest, AFolderCanWaitForImagesAndMarkers) {
  start(R"("expect_images": true, "marker": ".ok")");
  write("in/p1.json", bad_card(1));
  write("in/p1.ok", "");
  write("in/p2.json", card(2));
  write("in/p2.png", "page 2");
  EXPECT_TRUE(eventually([&] {
    return station.row({"status"})["hot_folders"].elements().at(0)["waiting"].number() == 2;
  }));
  EXPECT_EQ(station.count("received"), 0U);

  write("in/p1.TIF", "page 1");
  write("in/p2.ok", "");
  expect_each_once(2);
  const Json entry = station.row({"list"});
  EXPECT_EQ(entry["source_page_hash"].text(), to_hex({sha256({"page 1"}).data(), 32}));
  station.row({"show", entry["quarantine_key"].text(), "--page", at("back.tif")});
  EXPECT_EQ(text("back.tif"), "page 1");
  EXPECT_EQ(text("in/done/p2.png"), "page 2");
  EXPECT_EQ(station.count("pages_waiting"), 1U);
}

TEST_F(HotFolderTest, ImagesGoToThePageStoreInsteadWhenAllAreKept) {
  write("in/p.json", card(1));
  write("in/p.jpg", "page");
  start(R"("job": "box")", R"("pages": {"keep": "all"},)");
  EXPECT_EQ(text("data/pages/waiting/" + receipt("in/done/p.json")["page_hash"].text()), "page");
  EXPECT_FALSE(has("in/p.jpg") || has("in/done/p.jpg"));
}

TEST_F(HotFolderTest, ANameUsedAgainOverwritesNothing) {
  start();
  for (std::uint64_t order = 1; order <= 3; ++order) {
    write("in/scan.png", fmt::format("page {}", order));
    rename_in("scan.json", card(order));
    expect_each_once(order);
  }
  EXPECT_EQ(text("in/done/scan.json"), card(1));
  EXPECT_EQ(files_in("in/done", ".json").size(), 3U);
  EXPECT_EQ(files_in("in/done", ".png").size(), 3U);
  rename_in("scan.json", card(3));
  EXPECT_TRUE(reaches("duplicate", 1));
}

TEST_F(HotFolderTest, ALateImageIsNotGivenToTheNextFileOfThatName) {
  start();
  rename_in("scan.json", bad_card(1));
  expect_each_once(1);
  write("in/scan.png", "page 1");
  linger();
  rename_in("scan.json", bad_card(2));
  expect_each_once(2);
  EXPECT_EQ(station.rows({"list"}).at(1)["source_page_hash"].text(), std::string(64, '0'));
  EXPECT_EQ(text("in/scan.png"), "page 1");
  EXPECT_THAT(station.agent().err(), HasSubstr("set expect_images"));
}

TEST_F(HotFolderTest, AFileReplacedAfterItWasReadLosesNothing) {
  start();
  write("in/a.jsonl", cards(1, 3) + "{");
  ASSERT_TRUE(reaches("accepted", 3));
  write("in/a.jsonl", cards(4, 5));
  expect_each_once(8);
}

TEST_F(HotFolderTest, AWriterThatHoldsItsFileThroughTheMoveLosesNothing) {
  start(R"("unfinished_seconds": 0.1)");
  const File writer = File::open(at("in/a.jsonl"), O_WRONLY | O_CREAT);
  writer.write(cards(1, 2, 2));
  expect_each_once(2);
  writer.write(cards(3, 2));
  expect_each_once(4);
  station.stop(SIGKILL);
  writer.write(cards(5, 2));
  station.start();
  expect_each_once(6);
  EXPECT_EQ(receipt("in/done/a.jsonl")["failures"].elements().size(), 1U);
}

TEST_F(HotFolderTest, ALineFinishedTooLateIsTakenWithoutThoseBeforeIt) {
  start(R"("unfinished_seconds": 0.1)");
  const File writer = File::open(at("in/a.jsonl"), O_WRONLY | O_CREAT);
  writer.write(cards(1, 2) + card(3).substr(0, 30));
  expect_each_once(3);
  writer.write(card(3).substr(30) + "\n");
  expect_each_once(4);
  EXPECT_EQ(station.count("accepted"), 3U);
}

TEST_F(HotFolderTest, AFileRemovedHalfWayStillGetsAReceipt) {
  create_directories(at("in/done"));
  start();
  write("in/a.jsonl", cards(1, 3) + "{");
  ASSERT_TRUE(reaches("accepted", 3));
  remove(at("in/a.jsonl"));
  expect_each_once(3);
}

// Writing through a link in another folder tells this folder's watch nothing.
TEST_F(HotFolderTest, TheSweepFindsWhatSendsNoEvent) {
  start();
  create_hard_link(write("elsewhere/a.jsonl", ""), at("in/a.jsonl"));
  linger();
  append("elsewhere/a.jsonl", cards(1, 2));
  expect_each_once(2);
}

TEST_F(HotFolderTest, WhatCannotBeTakenIsRefusedWithItsReason) {
  start();
  create_symlink(write("secret.json", card(1)), at("in/link.json"));
  ASSERT_EQ(mkfifo(at("in/pipe.json").c_str(), 0600), 0);
  write("in/folder.json/inner.json", card(2));
  rename_in("notes.docx", "PK\3\4\n\n\n");
  rename_in("other.csv", "a,b\n1,2\n");
  rename_in("big.jsonl", cards(3, 1) + std::string(std::size_t{1} << 21U, 'x') + "\n");
  for (const auto& [name, reason] : {std::pair{"link.json", "link"},
                                     {"pipe.json", "pipe"},
                                     {"notes.docx", "not JSON Lines"},
                                     {"other.csv", "header"},
                                     {"big.jsonl", "1 MiB"}}) {
    EXPECT_TRUE(receipt(fmt::format("in/refused/{}", name))["reason"]);
    EXPECT_THAT(text(fmt::format("in/refused/{}.reason", name)), HasSubstr(reason));
  }
  EXPECT_EQ(station.count("received"), 1U);
  EXPECT_TRUE(has("in/folder.json/inner.json"));
}

TEST_F(HotFolderTest, AnyNameWillDo) {
  start();
  write("in/" + std::string(250, 'n') + ".json", card(1));
  write("in/caf\xE9 \"\n\x1b.json", bad_card(2));
  expect_each_once(2);
}

TEST_F(HotFolderTest, AFullStoreLeavesTheFileUntilThereIsRoom) {
  write("in/big.jsonl", cards(1, 60'000));
  start(R"("job": "box")", R"("store": {"max_mb": 1},)");
  ASSERT_TRUE(comes_to_say("data/gate", "stop\n"));
  linger();
  EXPECT_LT(station.count("received"), 60'000U);
  EXPECT_TRUE(has("in/big.jsonl"));
  configure();
  station.agent().signal(SIGHUP);
  expect_each_once(60'000);
}

TEST_F(HotFolderTest, AFileThatCannotBeMovedIsNotCountedAgain) {
  write("in/done", "");
  write("in/a.jsonl", cards(1, 3));
  start();
  ASSERT_TRUE(reaches("accepted", 3));
  linger();
  rename(at("in/done"), at("out-of-the-way"));
  expect_each_once(3);
}

TEST_F(HotFolderTest, KillsAtAnyMomentRaiseNoCount) {
  constexpr std::uint64_t kSmallFiles = 600;
  constexpr std::uint64_t kBigFile = 40'000;
  write("in/big.jsonl", cards(1000, kBigFile, 100));
  for (std::uint64_t order = 1; order <= kSmallFiles; ++order) {
    write(fmt::format("in/{}.json", order), cards(order, 1, 50));
    write(fmt::format("in/{}.png", order), std::to_string(order));
  }
  configure();
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (unsigned kills = 0; kills < 25 && !files_in("in", ".json").empty(); ++kills) {
    station.start();
    std::this_thread::sleep_for(Milliseconds(50 + random() % 60));
    station.stop(SIGKILL);
  }
  station.start();
  expect_each_once(kSmallFiles + kBigFile);
  EXPECT_EQ(files_in("in/done", ".png").size(), kSmallFiles);
  EXPECT_EQ(station.count("pages_waiting"), kSmallFiles / 50);
  EXPECT_EQ(receipt("in/done/big.jsonl")["failures"].elements().size(), kBigFile / 100);
  station.row({"verify"});
}

}  // namespace
}  // namespace redtag::testing
