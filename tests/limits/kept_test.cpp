// The limits on how much a station keeps at hand or reports. No record is lost to any of them.

#include "platform/http/http_client.hpp"
#include "platform/http/unix_socket.hpp"
#include "tests/cli/expectations.hpp"
#include "tests/limits/bulk.hpp"
#include "tests/limits/memory_cap.hpp"

namespace redtag::testing {
namespace {

class Kept : public ::testing::Test {
 protected:
  Json capped_row(const Arguments& arguments, std::string_view input = {}) const {
    return Json::parse(run_capped(station_.command(arguments), input).out);
  }

  std::string quarantined(std::string_view record) const {
    return station_.row({"submit", "-"}, record)["quarantine_key"].text();
  }

  StationProgram station_{R"({"halt": {"threshold": 1},
                              "hot_folders": [{"path": "scans", "settle_seconds": 1}]})"};
  Path scans_ = station_.folder() / "scans";
};

TEST_F(Kept, FieldsAndGroups) {
  station_.run({"submit", "--quiet", "-"}, times(1100, card(1).insert(1, R"("k#":0,)") + "\n"));
  const Json status = capped_row({"status", "--json"});
  EXPECT_EQ(status["violations_by_field"]["(other)"].number(), 1100U - 32);
  EXPECT_EQ(station_.rows({"list", "--group"}).size(), 1000U + 1);
}

TEST_F(Kept, LinesShownAfterARedrive) {
  station_.run({"submit", "--quiet", "-"}, times(51, card(1, 24, "PART#") + "\n"));
  const Json reply = capped_row({"redrive", "--json", quarantined(bad_card(1)), "-"}, card(1));
  EXPECT_EQ(reply["existing_lines"].elements().size(), 50U);
  EXPECT_EQ(station_.rows({"ledger", "--key", "WO-1:N512DL"}).size(), 52U);
}

TEST_F(Kept, Candidates) {
  const auto offers_the_tail = [&](std::size_t bytes) {
    std::string record = card(1);
    record.insert(record.find("N512DL"), bytes - 6, ' ');
    return mentions(capped_row({"show", "--json", quarantined(record)})["candidates"].print(),
                    "N512DL");
  };
  EXPECT_TRUE(offers_the_tail(30));
  EXPECT_FALSE(offers_the_tail(41));
}

TEST_F(Kept, NestingInAJsonFile) {
  const Path file = station_.folder().write("deep.json", std::string(8 * kMiB + 1, '['));
  EXPECT_TRUE(ends_with(run_capped(station_.command({"submit", file})), 1, "the limit is 1 MiB"));
}

TEST_F(Kept, FailuresInAReceipt) {
  create_directory(scans_);
  station_.folder().write("scans/a.jsonl", times(2000, "{\"k\":#}\n"));
  station_.start();
  const Path path = scans_ / "done/a.jsonl.receipt";
  ASSERT_TRUE(eventually([&] { return exists(path); }));
  const Json receipt = Json::parse(read_file(path, 2 * kMiB));
  EXPECT_GT(receipt["failures_omitted"].number(), 0U);
  EXPECT_EQ(receipt["failures"].elements().size() + receipt["failures_omitted"].number(), 2000U);
}

TEST_F(Kept, FilesInAHotFolder) {
  if (!long_form()) GTEST_SKIP() << "only in the long form";
  constexpr std::uint64_t kFiles = 8192 + 1;
  create_directory(scans_);
  for (std::uint64_t file = 0; file < kFiles; ++file) {
    station_.folder().write(fmt::format("scans/{}.json", file), card(file));
  }
  station_.start();
  for (std::uint64_t taken = 0; taken < kFiles; taken = station_.count("accepted")) {
    ASSERT_TRUE(eventually([&] { return station_.count("accepted") > taken; }));
  }
  EXPECT_EQ(station_.count("received"), kFiles);
}

TEST_F(Kept, RequestIds) {
  if (!long_form()) GTEST_SKIP() << "only in the long form";
  station_.start();
  const File agent = connect_to_unix_socket(station_.data() / "redtag.sock").value();
  const auto request = [&](std::uint64_t number) {
    return http_post(agent, fmt::format("/v1/records?request_id={}", number), card(number)).body;
  };
  for (std::uint64_t number = 0; number <= 10'000; ++number) request(number);
  EXPECT_TRUE(mentions(request(1), "accepted"));
  EXPECT_TRUE(mentions(request(0), "duplicate"));
}

}  // namespace
}  // namespace redtag::testing
