#include "hub/audit/audit.hpp"

#include <gmock/gmock.h>

#include "hub/audit/bundle.hpp"
#include "hub/audit/tar.hpp"
#include "hub/books/quarantine.hpp"
#include "hub/decisions/decisions.hpp"
#include "hub/trust/enrolment.hpp"
#include "tests/hub/rig.hpp"
#include "tests/support/process.hpp"

namespace redtag::hub {
namespace {

std::string card_of(std::string_view tail, std::uint64_t work_order) {
  std::string record = card(work_order);
  return record.replace(record.find("N512DL"), 6, tail);
}

class Audit : public HubTest {
 protected:
  Audit() {
    bay.accept(card(1));
    bay.quarantine(card_of("n5i2dl", 2));
    bay.accept(card_of("N512DLX", 3));
    bay.accept(card_of("N999XX", 4));
    bay.quarantine("\xff torn N512DL");
    deliver({bay.batch()});
    clock.advance(std::chrono::days(1));
    bay.correct(card_of("n5i2dl", 2), card(2));
    bay.write(Halted{"h", kAnn});
    deliver({bay.batch()});
    const std::string amended = card(4);
    supersede(hub, 3, {.payload = amended}, {kAnn}, [](const Fill&) {});
  }

  std::string audit(const AuditScope& scope, AuditFormat format) {
    std::string bytes;
    write_audit(hub, scope, format, "ann", [&](std::string_view part) { bytes += part; });
    return bytes;
  }

  // Some columns of each row, as another program reads the CSV.
  Strings cells(const AuditScope& scope, std::string_view columns = "part kind standing") {
    const testing::Finished read =
        testing::run({"python3", "-c",
                      "import csv, sys\n"
                      "for row in csv.DictReader(open(0, encoding='utf-8-sig', newline='')):\n"
                      "  print(*filter(None, (row[name] for name in sys.argv[1].split())))",
                      std::string(columns)},
                     audit(scope, AuditFormat::csv));
    Strings lines;
    for (std::string_view rest = read.out; !rest.empty();) lines.emplace_back(take_line(rest));
    return lines;
  }

  Json verified(std::string_view bundle) {
    return rows([&](const Rows& out) {
             verify_bundle(scratch.write("bundle.tar", bundle), hub.keys.newest().public_key(),
                           out);
           })
        .at(0);
  }

  // As a hub with the right key but a wrong mind would write it.
  std::string resealed(std::string_view bundle, std::string_view member,
                       const std::function<void(std::string&)>& change) {
    std::string bytes;
    const ByteSink sink = [&](std::string_view part) { bytes += part; };
    TarWriter writer(sink);
    TarReader reader(scratch.write("old.tar", bundle), kBundleSeal);
    for (std::string name; (name = reader.next()) != kBundleSeal;) {
      std::string text = reader.read_rest(bundle.size());
      if (name.starts_with(member)) change(text);
      writer.add_text(name, text);
    }
    writer.finish(kBundleSeal, [&](const Digest& digest) {
      return sign_envelope("bundle", kHubName, hub.keys.newest(), [&](JsonWriter& json) {
        json.text("sha256", PayloadHash{digest}.hex());
      });
    });
    return bytes;
  }

  Scribe bay = enrolled("bay");
  const AuditScope tail{.tail = " n512dl"};
};

TEST_F(Audit, OfATailIncludesWhatWasMisreadAsAnother) {
  EXPECT_EQ(cells(tail), (Strings{"1 accepted live", "2 quarantined", "2 redriven live",
                                  "3 accepted superseded", "3 amended live", "4 quarantined"}));
  EXPECT_EQ(cells({.tail = "N999XX"}), (Strings{"1 accepted superseded", "1 amended live"}));
  EXPECT_EQ(cells({.tail = "N512DL", .work_order = "wo-1"}), Strings{"1 accepted live"});

  const std::string report = audit(tail, AuditFormat::report);
  for (const std::string& part :
       {key_of(card_of("n5i2dl", 2)).hex(), std::string("\\xff torn"),
        "base64:" + to_base64("\xff torn N512DL"), std::string("It is too large."),
        std::string("line 3, now superseded")}) {
    EXPECT_THAT(report, ::testing::HasSubstr(part));
  }
  EXPECT_THAT(audit({.tail = "G-NONE"}, AuditFormat::report),
              ::testing::HasSubstr("no such record"));
}

TEST_F(Audit, OfAPeriodHasAllThatHappenedAndWhatLedToIt) {
  EXPECT_EQ(
      cells({.from = "2027-03-02", .to = "2027-03-02"}, "part kind by"),
      (Strings{"1 quarantined", "1 redriven bo", "2 accepted", "2 amended ann", "3 halted ann"}));
  EXPECT_EQ(cells({.to = "2027-02-28"}), Strings{});
  for (const AuditScope& wrong : {AuditScope{},
                                  {.tail = " "},
                                  {.from = "1.3.2027"},
                                  {.to = "2027-02-30"},
                                  {.from = "2027-03-02", .to = "2027-03-01"},
                                  {.tail = "a\nb"}}) {
    EXPECT_TRUE(fails_with(Fault::usage, "", [&] { audit(wrong, AuditFormat::report); }));
  }
}

TEST_F(Audit, AsCsvStartsNoFormula) {
  for (const char* text : {"=1+1 WO-77", " @x WO-77", "WO-77;-2", "\t+\"WO-77\",\r\n"})
    bay.quarantine(text);
  deliver({bay.batch()});
  EXPECT_EQ(cells({.work_order = "WO-77"}, "record"),
            (Strings{"'=1+1 WO-77", " '@x WO-77", "WO-77;'-2", printable("\t+\"WO-77\",\r\n")}));
  EXPECT_EQ(cells({.work_order = "WO-77"}, "record_exactly").at(0),
            "base64:" + to_base64("=1+1 WO-77"));
}

TEST_F(Audit, AsABundleOpensWithTarAndVerifiesAfterKeysHaveChanged) {
  const PageHash page{sha256({"an image"})};
  make_folder(hub.folder.pages());
  replace_file(hub.folder.pages() / page.hex(), "an image");
  const std::string record = card(5);
  bay.write(Scan{.source = {.page = page}, .line = {{.payload = record}}});
  bay.accept(card_of("N1", 6));
  deliver({bay.batch()});
  enroll(hub, {.station = "bay", .out = scratch / "bay", .replace = true}, kAnn);
  rotate_command_key(hub, kAnn);

  const std::string bundle = audit(tail, AuditFormat::bundle);
  const Json found = verified(bundle);
  EXPECT_EQ(found["steps"].number(), 7U);
  EXPECT_EQ(found["signed_by_stations"].number(), 3U);
  EXPECT_EQ(found["pages"].number(), 1U);
  EXPECT_EQ(testing::run({"tar", "-xO", "report.txt"}, bundle).out,
            audit(tail, AuditFormat::report));
  EXPECT_EQ(testing::run({"tar", "-xO", "pages/" + page.hex()}, bundle).out, "an image");
  EXPECT_TRUE(verified(audit({.from = "2027-01-01"}, AuditFormat::bundle))["ok"].flag_or());
  EXPECT_EQ(verified(audit({.tail = "G-NONE"}, AuditFormat::bundle))["blocks"].number(), 0U);
  EXPECT_TRUE(fails_with(Fault::damaged, "not with", [&] {
    verify_bundle(scratch / "bundle.tar", PrivateKey::generate().public_key(), [](const Fill&) {});
  }));
}

TEST_F(Audit, AsABundleShowsAnyChangedByteOrLength) {
  const std::string bundle = audit(tail, AuditFormat::bundle);
  for (std::size_t at = 0; at < bundle.size(); at += 211) {
    std::string changed = bundle;
    changed[at] ^= 1;
    EXPECT_THROW(verified(changed), Error) << at;
    EXPECT_THROW(verified(bundle.substr(0, at)), Error) << at;
  }
  EXPECT_THROW(verified(bundle + "x"), Error);
}

TEST_F(Audit, AsABundleIsCheckedBeyondItsSeal) {
  const std::string bundle = audit(tail, AuditFormat::bundle);
  const auto caught = [&](std::string_view member, std::string_view from, std::string_view to,
                          std::string_view words) {
    const std::string forged = resealed(bundle, member, [&](std::string& text) {
      text.replace(text.rfind(from), from.size(), to);
    });
    return fails_with(Fault::damaged, words, [&] { verified(forged); });
  };
  EXPECT_TRUE(verified(resealed(bundle, kBundleCsv, [](std::string&) {}))["ok"].flag_or());
  EXPECT_TRUE(caught(kBundleReport, "WO-2", "WO-7", "report.txt is not what the blocks say"));
  EXPECT_TRUE(caught(kBundleCsv, "redriven", "accepted", "trail.csv is not what the blocks say"));
  EXPECT_TRUE(caught(kBundleRules, "32", "33", "the hash that names it"));
  EXPECT_TRUE(caught(kBundleIndex, "signed_batch", "left_out", "no signature covers it"));
  EXPECT_TRUE(caught(kBundleIndex, "\"bay\"", "\"dock\"", "no signature covers it"));
  const std::string by_stranger =
      Batch{bay.origin, bay.journal, 7, bay.head()}.sign("bay", PrivateKey::generate());
  EXPECT_TRUE(caught(kBundleIndex, hub.database.blocks.find(bay.head())->signed_batch, by_stranger,
                     "not signed by a trusted key"));
  EXPECT_TRUE(fails_with(Fault::damaged, "is not the one", [&] {
    verified(resealed(bundle, kBundleBlocks, [](std::string& bytes) { bytes.back() ^= 1; }));
  }));
}

}  // namespace
}  // namespace redtag::hub
