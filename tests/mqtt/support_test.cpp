// The tools that other tests trust to fail when they should.

#include <gtest/gtest-spi.h>

#include <csignal>

#include "tests/support/ports.hpp"
#include "tests/support/process.hpp"
#include "tests/support/relay.hpp"

namespace redtag::testing {
namespace {

TEST(Process, CarriesMoreThanAPipeHolds) {
  const std::string input = random_bytes(1'000'000);
  const Finished finished = run({"sh", "-c", "cat; echo done >&2; exit 3"}, input);
  EXPECT_EQ(finished.status, 3);
  EXPECT_TRUE(finished.out == input);
  EXPECT_EQ(finished.err, "done\n");
}

TEST(Process, AnswersLineByLineUntilSignalled) {
  Process cat({"cat"});
  ASSERT_TRUE(cat.write("one\ntw"));
  EXPECT_EQ(cat.read_line(), "one");
  EXPECT_EQ(cat.read_line(Milliseconds(20)), std::nullopt);
  EXPECT_EQ(cat.stop(SIGTERM).status, 128 + SIGTERM);
}

TEST(Process, FailsTheTestOnASanitizerReport) {
  EXPECT_NONFATAL_FAILURE(run({"sh", "-c", "echo 'ERROR: AddressSanitizer: made up' >&2"}),
                          "made up");
}

TEST(Relay, ThrottlesToTheRateGiven) {
  const std::uint16_t port = free_port();
  const File listener = listen_on_loopback(port);
  Relay relay(port);
  relay.throttle(10'000);
  const Milliseconds start = system_clock().uptime();
  const File client = connect_to_loopback(relay.port());
  client.write(std::string(3000, 'x'));
  ASSERT_TRUE(eventually([&] { return relay.bytes_to_target() == 3000; }));
  EXPECT_GE(system_clock().uptime() - start, Milliseconds(240));
}

}  // namespace
}  // namespace redtag::testing
