#include <gmock/gmock.h>
#include <unistd.h>

#include "platform/crypto/certificate.hpp"
#include "tests/cli/expectations.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/ports.hpp"

namespace redtag::testing {
namespace {

class Doctor : public ::testing::Test {
 protected:
  // "<result>: <message>". Whatever is not well must come with its mend.
  std::string finding(std::string_view check) const {
    std::string found;
    bool failed = false;
    const Finished finished = station_.run({"doctor", "--json"});
    for (const Json& row : rows_of(finished.out)) {
      const std::string result = row["result"].text();
      failed = failed || result == "failed";
      EXPECT_EQ(row["mend"].is_text(), result == "failed" || result == "warning") << row.print();
      if (row["check"].text() == check) found = result + ": " + row["message"].text();
    }
    EXPECT_EQ(finished.status != 0, failed) << finished;
    return found;
  }

  void enrol(const std::string& name, int days_left) const {
    const Time now = system_clock().now();
    const Time start = now - std::chrono::days(400);
    const PrivateKey hub = PrivateKey::generate();
    const PrivateKey own = PrivateKey::generate();
    const Certificate authority = Certificate::self_signed(
        {CertificateRequest::Use::authority, "ca", {}, start, now + std::chrono::days(900)}, hub);
    const CertificateRequest request{
        .common_name = name, .not_before = start, .not_after = now + std::chrono::days(days_left)};
    const Scratch& folder = station_.folder();
    folder.write("ca.pem", authority.pem());
    folder.write("own.pem", authority.issue(request, own.public_key(), hub).pem());
    folder.write("own.key", own.pem());
    folder.write("hub.pub", hub.public_key().pem());
  }

  void use_broker(const std::string& url) const {
    station_.configure(fmt::format(
        R"({{"station_id": "bay-1", "mqtt": {{"url": "{}", "ca": "ca.pem", "key": "own.key",
             "certificate": "own.pem", "command_key": "hub.pub"}}}})",
        url));
  }

  StationProgram station_;
};

using ::testing::ContainsRegex;

TEST_F(Doctor, FindsNothingWrongWithALoneStationAndMakesNoStore) {
  EXPECT_EQ(station_.run({"doctor"}).status, 0);
  EXPECT_FALSE(exists(station_.data()));
  station_.start();
  EXPECT_EQ(finding("agent"), "ok: it is running");
  EXPECT_THAT(finding("broker"), ContainsRegex("^skipped"));
}

TEST_F(Doctor, NamesABadSetting) {
  station_.configure(R"({"halt": {"treshold": 0.1}})");
  EXPECT_THAT(finding("configuration"), ContainsRegex("^failed.*halt.treshold"));
}

TEST_F(Doctor, SeesAFullStoreAndAnEmptiedOne) {
  station_.configure(R"({"store": {"max_mb": 1}})");
  station_.run({"submit", "--quiet", "-"}, cards(1, 60'000));
  EXPECT_THAT(finding("store"), ContainsRegex("^failed.*store.max_mb"));
  station_.folder().write("data/data.mdb", "");
  EXPECT_THAT(finding("store"), ContainsRegex("^failed.*missing or empty"));
}

TEST_F(Doctor, SeesAMissingHookAFailingOneAndABlockedHotFolder) {
  station_.configure(R"({"interlock": {"on_halt": ["./absent"]}})");
  EXPECT_THAT(finding("interlock"), ContainsRegex("^failed.*absent"));

  station_.folder().write("scans", "a file is in the way");
  station_.configure(
      R"({"interlock": {"on_halt": ["false"]}, "hot_folders": [{"path": "scans"}]})");
  EXPECT_THAT(finding("agent"), ContainsRegex("^failed"));
  station_.start();
  EXPECT_THAT(finding("interlock"), ContainsRegex("^ok"));
  station_.row({"halt", "--reason", "test"});
  EXPECT_TRUE(eventually([&] { return finding("interlock").starts_with("failed"); }));
  EXPECT_THAT(finding("hot folders"), ContainsRegex("^failed.*scans"));
}

TEST_F(Doctor, JudgesTheCertificate) {
  use_broker("tcp://127.0.0.1:" + std::to_string(free_port()));
  EXPECT_THAT(finding("certificates"), ContainsRegex("^failed.*own.key"));
  enrol("bay-2", 300);
  EXPECT_THAT(finding("certificates"), ContainsRegex("^failed.*names bay-2"));
  enrol("bay-1", -1);
  EXPECT_THAT(finding("certificates"), ContainsRegex("^failed.*expired"));
  enrol("bay-1", 10);
  EXPECT_THAT(finding("certificates"), ContainsRegex("^warning.*expires"));
}

TEST_F(Doctor, AsRootSeesAKeyThatTheServiceCannotRead) {
  if (geteuid() != 0) GTEST_SKIP() << "this needs root";
  use_broker("tcp://127.0.0.1:" + std::to_string(free_port()));
  enrol("bay-1", 300);
  make_folder(station_.data());
  ASSERT_EQ(chown(station_.data().c_str(), 12345, 12345), 0);
  permissions(station_.folder() / "own.key", std::filesystem::perms::owner_read);
  EXPECT_THAT(finding("certificates"), ContainsRegex("^failed.*own.key.*denied"));
}

TEST_F(Doctor, TellsADeadBrokerFromASilentHub) {
  Broker broker(station_.folder());
  use_broker(broker.url());
  enrol("bay-1", 300);
  EXPECT_THAT(finding("broker"), ContainsRegex("^ok"));
  station_.start();
  EXPECT_THAT(finding("hub"), ContainsRegex("^failed"));
  broker.stop();
  ASSERT_TRUE(eventually([&] { return !station_.row({"status"})["link"]["connected"].flag_or(); }));
  EXPECT_THAT(finding("broker"), ContainsRegex("^failed"));
}

}  // namespace
}  // namespace redtag::testing
