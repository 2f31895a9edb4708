// The limits on the clients of a running agent, under one cap on its memory.

#include <sys/socket.h>

#include <csignal>

#include "platform/http/http_client.hpp"
#include "platform/http/unix_socket.hpp"
#include "tests/cli/expectations.hpp"
#include "tests/limits/bulk.hpp"
#include "tests/limits/memory_cap.hpp"

namespace redtag::testing {
namespace {

class Clients : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(station_.stop(SIGTERM).status, 0); }

  File connect() const {
    return std::move(*connect_to_unix_socket(station_.data() / "redtag.sock"));
  }
  HttpAnswer post(std::string_view target, std::string_view body = {}) const {
    return http_post(connect(), target, body);
  }

  void expect_refusal(const HttpAnswer& answer, int status, std::string_view words) const {
    EXPECT_EQ(answer.status, status) << words;
    EXPECT_TRUE(mentions(answer.body, words)) << shortened(answer.body, 400);
  }

  // Returns all of the answer, or what came of it before the agent hung up.
  std::string converse(std::string_view request) const {
    const File connection = connect();
    send(connection.descriptor(), request.data(), request.size(), MSG_NOSIGNAL);
    return rest_of(connection);
  }

  static std::string rest_of(const File& connection) {
    std::string answer;
    std::string chunk(65'536, '\0');
    for (ssize_t size = 0;
         (size = recv(connection.descriptor(), chunk.data(), chunk.size(), 0)) > 0;) {
      answer.append(chunk, 0, static_cast<std::size_t>(size));
    }
    return answer;
  }

  template <typename Client>
  void all_at_once(Client client) const {
    std::vector<std::jthread> threads;
    threads.reserve(many_);
    for (std::size_t index = 0; index < many_; ++index) threads.emplace_back(client, index);
  }

  const std::size_t many_ = long_form() ? 120 : 4;
  StationProgram station_{kNeverHalt};
  MemoryCap cap_{station_.start(), kStationMemory};
};

TEST_F(Clients, OneRequest) {
  expect_refusal(post("/v1/status?" + std::string(16'384, 'q')), 400, "16 KiB");
  EXPECT_TRUE(mentions(converse("GET /v1/status HTTP/1.1\r\n" + times(65, "h#: v\r\n") + "\r\n"),
                       "64 headers"));
  expect_refusal(post("/v1/status?" + times(65, "p#&")), 400, "64 parameters");
  expect_refusal(post("/v1/records?request_id=" + std::string(129, 'r')), 400, "128 bytes");
  expect_refusal(post("/v1/records?file=" + std::string(4097, 'f')), 400, "4096 bytes");
  constexpr std::size_t kBody = 2 * kMiB + 65'536;
  expect_refusal(post("/v1/list", std::string(kBody + 1, ' ')), 413, "2,162,688 bytes");
  expect_refusal(post("/v1/list", '[' + times(100, "0,") + "0]"), 400, "more than 100 values");
  expect_refusal(post("/v1/list", '[' + times(kMiB, "0,") + "0]"), 400, "more than 100 values");
  EXPECT_EQ(post("/v1/list", R"({"text":")" + times(kBody / 6 - 2, "\\u0000") + "\"}").status, 200);
}

TEST_F(Clients, ManyLargeRecordsAtOnceAreAllTaken) {
  all_at_once([&](std::size_t index) {
    EXPECT_TRUE(
        mentions(post("/v1/records", padded_card(kMiB, index)).body, R"("verdict":"accepted")"));
  });
  EXPECT_EQ(station_.count("accepted"), many_);
}

TEST_F(Clients, ManyLongAnswersAtOnceAllComeWhole) {
  const std::string record(kMiB, 'x');
  const std::string key = Json::parse(post("/v1/records", record).body)["quarantine_key"].text();
  std::vector<File> readers(many_);
  for (File& reader : readers) {
    reader = connect();
    reader.write("GET /v1/show?key=" + key + " HTTP/1.0\r\n\r\n");
    ASSERT_EQ(reader.read(12), "HTTP/1.1 200");
  }
  EXPECT_EQ(post("/v1/records", card(1)).status, 200);
  for (const File& reader : readers) {
    const std::string answer = rest_of(reader);
    EXPECT_TRUE(Json::parse(answer.substr(answer.find('{'))).bytes("payload") == record);
  }
}

TEST_F(Clients, ManyFloodsOfViolationsAtOnceAreAllAnswered) {
  station_.row({"submit", "-"}, '{' + times(99, R"("#":0,)") + R"("a":0})");
  const std::string flood = times(12, '{' + times(99, R"("#":0,)") + "\"a\":0}\n");
  all_at_once([&](std::size_t) { EXPECT_EQ(post("/v1/records", flood).status, 200); });
  EXPECT_EQ(station_.count("quarantined"), 1 + 12 * many_);
}

TEST_F(Clients, OneThatStallsOnTheSharedMemoryIsTurnedAway) {
  const File stalled = connect();
  stalled.write("POST /v1/list HTTP/1.1\r\nContent-Length: 2162688\r\n\r\n" +
                std::string(2 * kMiB + 60'000, ' '));
  // Small requests never wait, and so nobody is turned away for them.
  EXPECT_EQ(post("/v1/records", card(1)).status, 200);
  char first = 0;
  EXPECT_LT(recv(stalled.descriptor(), &first, 1, MSG_DONTWAIT), 0);

  EXPECT_EQ(post("/v1/records", padded_card(kMiB)).status, 200);
  EXPECT_TRUE(mentions(rest_of(stalled), "too slowly"));
}

}  // namespace
}  // namespace redtag::testing
