#include <algorithm>

#include "tests/scanner/site.hpp"

namespace redtag::testing {
namespace {

class RealToolsTest : public Site {
 protected:
  // A board or an emulator may lack the tools. A native build must have them.
  static bool may_skip(const std::string& tool) {
    return REDTAG_CROSS_BUILD != 0 && run({"sh", "-c", "command -v \"$0\"", tool}).status != 0;
  }

  void scan_card(const std::string& name, const std::string& chapter) const {
    const Path image = at("in/" + name + ".png");
    const Finished drawn = run({"/usr/bin/python3", source_root() / "tests/scanner/draw_card.py",
                                image, "Work Order: 8841", "Registration: N512DL",
                                "ATA Chapter: " + chapter, "Part Number: 65-4321"});
    ASSERT_EQ(drawn.status, 0) << drawn;
    const Finished read = run(
        {"env", "OMP_THREAD_LIMIT=1", "tesseract", image, at("in/" + name), "--psm", "6", "tsv"});
    ASSERT_EQ(read.status, 0) << read;
  }

  std::int64_t pages_scanned() const { return std::ranges::count(text("scanned"), '\n'); }

  void expect_halt_and_resume_to_work() {
    // SANE is given its test device only, so it looks for no real scanner.
    write("sane/dll.conf", "test\n");
    write("scan-page",
          "SANE_CONFIG_DIR=$PWD/sane scanimage -d test --format=pnm -x 20 -y 20 > page.pnm &&\n"
          "  test -s page.pnm && echo >> scanned\n");
    station.start();
    ASSERT_TRUE(eventually([&] { return pages_scanned() >= 2; })) << station.agent().err();
    station.run({"submit", "--quiet", "-"}, cards(1, 21, 1));
    std::int64_t stopped_at = 0;
    ASSERT_TRUE(eventually([&] {
      stopped_at = pages_scanned();
      linger();
      return pages_scanned() == stopped_at;
    }));
    linger();
    EXPECT_EQ(pages_scanned(), stopped_at);
    resume();
    EXPECT_TRUE(eventually([&] { return pages_scanned() >= stopped_at + 2; }));
  }
};

TEST_F(RealToolsTest, PagesGoThroughTesseractToTheLedgerAndTheQuarantine) {
  if (may_skip("tesseract")) GTEST_SKIP() << "tesseract is not installed";
  station.configure(
      R"({"hot_folders": [{"path": "in", "expect_images": true, "settle_seconds": 0.1}]})");
  station.start();
  scan_card("good", "24");
  scan_card("bad", "240");
  ASSERT_TRUE(appears("in/done/good.tsv.receipt") && appears("in/done/bad.tsv.receipt"));

  const Json line = station.row({"ledger"});
  EXPECT_EQ(line["ledger_key"].text(), "8841:N512DL");
  EXPECT_EQ(line["record"]["ata_chapter"].number(), 24U);
  EXPECT_EQ(line["record"]["part_number"].text(), "65-4321");
  const Json entry = station.row({"list"});
  EXPECT_THAT(entry["error_locations"].texts(), ElementsAre("ata_chapter"));
  station.row({"show", entry["quarantine_key"].text(), "--page", at("back.png")});
  EXPECT_EQ(text("back.png"), text("in/done/bad.png"));
}

TEST_F(RealToolsTest, AScanimageLoopUnderWhileScanningStopsAndGoesOn) {
  if (may_skip("scanimage")) GTEST_SKIP() << "scanimage is not installed";
  station.configure(
      R"({"interlock": {"while_scanning": ["sh", "-c", "while :; do sh scan-page; done"]}})");
  expect_halt_and_resume_to_work();
}

TEST_F(RealToolsTest, AScanimageLoopOnTheGateFileStopsAndGoesOn) {
  if (may_skip("scanimage")) GTEST_SKIP() << "scanimage is not installed";
  const Process loop(
      {"sh", "-c",
       "cd \"$0\"; while :; do grep -sqx scan data/gate && sh scan-page; sleep 0.02; done",
       at("")});
  expect_halt_and_resume_to_work();
}

}  // namespace
}  // namespace redtag::testing
