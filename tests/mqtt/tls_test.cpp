#include <gmock/gmock.h>

#include "tests/mqtt/peer.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

using ::testing::HasSubstr;

struct Validity {
  std::string from = "20200101000000Z";
  std::string until = "20991231000000Z";
};

Validity expired() { return {.until = "20210101000000Z"}; }
Validity not_yet_valid() { return {.from = "20990101000000Z"}; }

class Tls : public ::testing::Test {
 protected:
  Tls() {
    scratch_.write("index", "");
    scratch_.write(
        "ca.conf",
        fmt::format("[ca]\ndefault_ca=own\n[own]\ndatabase={0}/index\nnew_certs_dir={0}\n"
                    "rand_serial=yes\nunique_subject=no\ncopy_extensions=copy\n"
                    "default_md=sha256\npolicy=any\n[any]\ncommonName=supplied\n",
                    scratch_.path().native()));
    for (const std::string name : {"ours", "foreign"}) request(name, {"-x509", "-out", pem(name)});
    issue("broker", "ours");
    issue("client", "ours");
  }

  std::string pem(const std::string& name) const { return scratch_ / (name + ".pem"); }
  std::string key(const std::string& name) const { return scratch_ / (name + ".key"); }

  static void openssl(Arguments arguments) {
    arguments.insert(arguments.begin(), "openssl");
    const Finished finished = run(arguments);
    ASSERT_EQ(finished.status, 0) << finished;
  }

  void request(const std::string& name, Arguments more) const {
    more.insert(more.begin(), {"req", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                               "-nodes", "-subj", "/CN=" + name, "-keyout", key(name)});
    openssl(more);
  }

  void issue(const std::string& name, const std::string& authority, const Validity& validity = {},
             const std::string& host = "IP:127.0.0.1") const {
    request(name, {"-addext", "subjectAltName=" + host, "-out", pem("request")});
    openssl({"ca", "-batch", "-config", scratch_ / "ca.conf", "-cert", pem(authority), "-keyfile",
             key(authority), "-startdate", validity.from, "-enddate", validity.until, "-in",
             pem("request"), "-out", pem(name)});
  }

  MqttOptions start_broker() {
    broker_ = std::make_unique<Broker>(
        scratch_, fmt::format("cafile {}\ncertfile {}\nkeyfile {}\nrequire_certificate true",
                              pem("ours"), pem("broker"), key("broker")));
    return {.url = fmt::format("mqtts://127.0.0.1:{}", broker_->port()),
            .ca = pem("ours"),
            .certificate = pem("client"),
            .key = key("client"),
            .subscriptions = {"t"}};
  }

  std::string failure() { return Peer(start_broker()).failure(); }

  Scratch scratch_;
  std::unique_ptr<Broker> broker_;
};

TEST_F(Tls, CarriesAMessage) {
  Peer peer(start_broker());
  ASSERT_EQ(peer.failure(), "it did not fail");
  ASSERT_TRUE(peer->publish("t", "sealed"));
  ASSERT_TRUE(peer.receives(1));
  EXPECT_EQ(peer.messages[0].payload, "sealed");
}

TEST_F(Tls, RefusesAWrongHostName) {
  issue("broker", "ours", {}, "DNS:other.example");
  EXPECT_EQ(failure(), "wrong host name: the broker's certificate is not for 127.0.0.1");
}

TEST_F(Tls, RefusesAForeignAuthority) {
  issue("broker", "foreign");
  EXPECT_THAT(failure(), HasSubstr("the broker's certificate is from a foreign authority"));
}

TEST_F(Tls, SaysThatTheBrokerRefusedOurCertificate) {
  issue("client", "foreign");
  EXPECT_THAT(failure(), HasSubstr("the broker refused our certificate"));
}

TEST_F(Tls, SaysWhenTheBrokersCertificateIsOutOfDate) {
  issue("broker", "ours", expired());
  EXPECT_THAT(failure(), HasSubstr("the broker's certificate has expired by this clock"));
  issue("broker", "ours", not_yet_valid());
  EXPECT_THAT(failure(), HasSubstr("the broker's certificate is not yet valid by this clock"));
}

TEST_F(Tls, SaysWhenOurCertificateIsOutOfDateAndTakesItsReplacement) {
  issue("client", "ours", not_yet_valid());
  EXPECT_THAT(failure(), HasSubstr("client.pem is not yet valid by this clock"));
  issue("client", "ours", expired());
  Peer peer(start_broker());
  EXPECT_THAT(peer.failure(), HasSubstr("client.pem has expired by this clock"));
  issue("client", "ours");
  EXPECT_TRUE(peer.connects());
}

TEST_F(Tls, NamesAFileThatItCannotUse) {
  MqttOptions options = start_broker();
  options.key = key("broker");
  EXPECT_THAT(Peer(options).failure(), HasSubstr("broker.key: key values mismatch"));
  options.ca = pem("absent");
  EXPECT_THAT(Peer(options).failure(), HasSubstr("absent.pem: No such file"));
  options.ca.clear();
  EXPECT_TRUE(fails_with(Fault::usage, "needs an authority", [&] { Peer{options}; }));
}

}  // namespace
}  // namespace redtag::testing
