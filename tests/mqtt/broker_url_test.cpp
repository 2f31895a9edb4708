#include "platform/mqtt/broker_url.hpp"

#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

TEST(BrokerUrl, TakesTlsToAnyHost) {
  EXPECT_EQ(check_broker_url("mqtts://hub.example").address(), "hub.example:8883");
  EXPECT_EQ(check_broker_url("SSL://Hub.Example:1/").address(), "hub.example:1");
  EXPECT_EQ(check_broker_url("ssl://[2001:db8::1]:65535").address(), "[2001:db8::1]:65535");
  EXPECT_TRUE(check_broker_url("ssl://127.0.0.1").tls);
}

TEST(BrokerUrl, TakesPlainTextOnlyToLoopback) {
  for (const char* url :
       {"tcp://127.0.0.1", "mqtt://127.9.8.7", "tcp://localhost", "tcp://[::1]"}) {
    EXPECT_FALSE(check_broker_url(url).tls) << url;
    EXPECT_EQ(check_broker_url(url).port, 1883) << url;
  }
  for (const char* url : {"tcp://hub.example", "mqtt://192.0.2.1:1883", "tcp://127.0.0.1.example",
                          "tcp://localhost.example", "tcp://0.0.0.0", "tcp://[::]"}) {
    EXPECT_TRUE(fails_with(Fault::usage, "only to loopback", [&] { check_broker_url(url); }))
        << url;
  }
}

TEST(BrokerUrl, RefusesWhatIsNotHostAndPort) {
  for (const char* url : {"", "hub.example", "ws://localhost", "ssl://", "ssl://:1", "ssl://a:0",
                          "ssl://a:65536", "ssl://a:", "ssl://a/b", "ssl://[::1", "ssl://a b"}) {
    EXPECT_TRUE(fails_with(Fault::usage, "must", [&] { check_broker_url(url); })) << url;
  }
  EXPECT_TRUE(fails_with(Fault::usage, "URL \"hub.example\" must not hold a user",
                         [] { check_broker_url("ssl://me:secret@hub.example"); }));
}

}  // namespace
}  // namespace redtag::testing
