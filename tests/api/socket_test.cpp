#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "platform/http/http_client.hpp"
#include "platform/http/unix_socket.hpp"
#include "tests/support/records.hpp"
#include "tests/support/station_program.hpp"

namespace redtag::testing {
namespace {

class Socket : public ::testing::Test {
 protected:
  Socket() { station_.start(); }
  void TearDown() override { EXPECT_EQ(station_.stop(SIGTERM).status, 0); }

  Path path() const { return station_.data() / "redtag.sock"; }
  File connect() const { return std::move(*connect_to_unix_socket(path())); }
  HttpAnswer post(std::string_view target, std::string_view body = {}) const {
    return http_post(connect(), target, body);
  }
  Finished curl(const std::string& target, Arguments options = {},
                std::string_view input = {}) const {
    options.insert(options.begin(), {"curl", "-sS", "--noproxy", "*", "--unix-socket", path(),
                                     "http://localhost" + target});
    return run(options, input);
  }

  StationProgram station_{kNeverHalt};
};

TEST_F(Socket, IsOpenToItsOwnerAndGroupOnly) {
  EXPECT_EQ(std::filesystem::status(path()).permissions(), std::filesystem::perms(0660));
  const Finished second = station_.run({"run"});
  EXPECT_EQ(second.status, 1);
  EXPECT_NE(second.err.find("already running"), std::string::npos);
}

TEST_F(Socket, TakesRecordsAndServesEveryOperation) {
  const std::string page(64, 'a');
  const auto verdicts =
      rows_of(post("/v1/records?job=box%201&page_hash=" + page, cards(1, 2, 2)).body);
  ASSERT_EQ(verdicts.size(), 2U);
  EXPECT_EQ(verdicts[0]["ledger_key"].text(), "WO-1:N512DL");
  const std::string key = verdicts[1]["quarantine_key"].text();

  EXPECT_EQ(Json::parse(curl("/v1/list?job=box+1").out)["source_page_hash"].text(), page);
  EXPECT_EQ(Json::parse(curl("/v1/list?group").out)["entries"].number(), 1U);
  EXPECT_EQ(Json::parse(curl("/v1/show?key=" + key).out).bytes("payload"), bad_card(2));
  const std::string correction = fmt::format(R"({{"key": "{}", "by": "ana", "record": {}}})", key,
                                             run({"jq", "-R", "."}, card(2)).out);
  EXPECT_EQ(Json::parse(post("/v1/redrive", correction).body)["outcome"].text(), "committed");

  EXPECT_EQ(post("/v1/gate").status, 200);
  EXPECT_EQ(post("/v1/halt?by=ana&reason=jam").status, 200);
  EXPECT_EQ(post("/v1/gate").status, 503);
  EXPECT_NE(
      curl("/v1/records", {"-i", "--data-binary", "@-"}, card(3)).out.find("Redtag-State: halted"),
      std::string::npos);
  EXPECT_EQ(post("/v1/resume?by=ana&reason=clear&ignore_rate=5").status, 200);
  EXPECT_EQ(rows_of(curl("/v1/ledger").out).size(), 3U);
  EXPECT_EQ(
      station_.run({"verify", station_.folder().write("copy", curl("/v1/export").out)}).status, 0);
}

TEST_F(Socket, RefusesBadRequestsAndTakesNothingFromThem) {
  EXPECT_EQ(post("/v1/records?page_hash=abc", cards(1, 20'000)).status, 400);
  EXPECT_EQ(post("/v1/records?pagehash=x", card(1)).status, 400);
  EXPECT_EQ(post("/v1/records?job=%zz", card(1)).status, 400);
  EXPECT_EQ(post("/v1/halt", R"({"by": "ana"})").status, 400);
  EXPECT_EQ(post("/v1/list?stat=all").status, 400);
  EXPECT_EQ(post("/v1/show?key=ffff").status, 404);
  EXPECT_EQ(post("/v2/status").status, 404);
  EXPECT_EQ(post("/v1/redrive", std::string(9U << 20U, ' ')).status, 413);
  EXPECT_EQ(curl("/v1/halt?by=a&reason=b", {"-o", "/dev/null", "-w", "%{http_code}"}).out, "405");
  const File garbage = connect();
  garbage.write("not http at all\r\n\r\n");
  EXPECT_EQ(garbage.read(12), "HTTP/1.1 400");
  EXPECT_EQ(station_.count("sequence"), 3U);
}

TEST_F(Socket, AnswersAClientThatSendsEverythingBeforeItReads) {
  const auto verdicts = rows_of(post("/v1/records", cards(1, 30'000, 7)).body);
  ASSERT_EQ(verdicts.size(), 30'000U);
  for (std::size_t index = 0; index < verdicts.size(); ++index)
    ASSERT_EQ(verdicts[index]["line"].number(), index + 1);
  const Finished chunked =
      curl("/v1/records?report=failures", {"-X", "POST", "-T", "-"}, cards(1, 14'000, 7));
  EXPECT_EQ(rows_of(chunked.out).size(), 2000U);
}

TEST_F(Socket, ANamedRequestSentAgainCountsNothingTwice) {
  const std::string target = "/v1/records?request_id=box-1";
  const std::string start = post(target, cards(1, 1500, 100)).body;
  station_.stop(SIGKILL);
  station_.start();
  const std::string whole = post(target, cards(1, 12'000, 100)).body;
  EXPECT_TRUE(whole.starts_with(start));
  EXPECT_TRUE(post(target, cards(1, 12'000, 100)).body == whole);
  EXPECT_EQ(station_.count("received"), 12'000U);

  EXPECT_EQ(post(target, card(2)).status, 409);
  EXPECT_EQ(Json::parse(post(target + "b", card(2)).body)["verdict"].text(), "duplicate");
}

TEST_F(Socket, CountsExactlyUnderManyClients) {
  std::vector<std::jthread> clients(16);
  for (std::jthread& client : clients) {
    client = std::jthread([this] {
      const File connection = connect();
      for (std::uint64_t order = 0; order < 40; ++order) {
        EXPECT_EQ(rows_of(http_post(connection, "/v1/records", cards(order, 1, 4)).body).size(),
                  1U);
      }
    });
  }
  clients.clear();
  EXPECT_EQ(station_.count("accepted"), 30U);
  EXPECT_EQ(station_.count("duplicate"), 15 * 30U);
  for (const Json& entry : station_.rows({"list"})) EXPECT_EQ(entry["seen_count"].number(), 16U);
}

TEST_F(Socket, StalledClientsNeitherStopIntakeNorSwellTheStore) {
  post("/v1/records?report=refused", cards(1, 5000, 1));
  std::vector<File> stalled(200);
  for (File& each : stalled) each = connect();
  const File reader = connect();
  reader.write("GET /v1/list HTTP/1.1\r\n\r\n");
  ASSERT_EQ(reader.read(12), "HTTP/1.1 200");

  const std::uintmax_t size = file_size(station_.data() / "data.mdb");
  const File connection = connect();
  for (std::uint64_t order = 0; order < 300; ++order)
    ASSERT_EQ(http_post(connection, "/v1/records", card(order)).status, 200);
  EXPECT_LT(file_size(station_.data() / "data.mdb") - size, 1U << 20U);
}

TEST(SocketPath, MayBeLongerThanAnAddress) {
  const Scratch scratch;
  const Path path = scratch.write(std::string(150, 'd') + "/s", "");
  const File listening = listen_on_unix_socket(path);
  EXPECT_TRUE(connect_to_unix_socket(path));
}

}  // namespace
}  // namespace redtag::testing
