#include "platform/crypto/certificate.hpp"

#include <gtest/gtest.h>

#include "tests/support/fails_with.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::testing {
namespace {

using Use = CertificateRequest::Use;

constexpr Time new_year(int year) { return std::chrono::sys_days(std::chrono::year(year) / 1 / 1); }

class Certificates : public ::testing::Test {
 protected:
  static CertificateRequest request(Use use, std::vector<std::string> hosts = {}) {
    return {use, use == Use::authority ? "our authority" : "bay-1", std::move(hosts),
            new_year(2020), new_year(2070)};
  }

  Certificate issue(const CertificateRequest& wanted) const {
    return authority.issue(wanted, key.public_key(), authority_key);
  }

  bool openssl_accepts(const Certificate& certificate, Arguments checks) const {
    checks.insert(checks.begin(), {"openssl", "verify", "-x509_strict", "-CAfile",
                                   scratch.write("ca.pem", authority.pem())});
    return run(checks, certificate.pem()).status == 0;
  }

  Scratch scratch;
  PrivateKey authority_key = PrivateKey::generate();
  Certificate authority = Certificate::self_signed(request(Use::authority), authority_key);
  PrivateKey key = PrivateKey::generate();
};

TEST_F(Certificates, SayWhatWasAskedForAlsoPast2038) {
  const Certificate read = Certificate::from_pem(key.pem() + issue(request(Use::client)).pem());
  EXPECT_EQ(read.common_name(), "bay-1");
  EXPECT_EQ(read.public_key(), key.public_key());
  EXPECT_EQ(read.not_before(), new_year(2020));
  EXPECT_EQ(read.not_after(), new_year(2070));
  EXPECT_EQ(read.pem().find("PRIVATE"), std::string::npos);
}

TEST_F(Certificates, KnowTheirAuthorityWhateverTheDate) {
  CertificateRequest expired = request(Use::client);
  expired.not_after = new_year(2021);
  const Certificate namesake =
      Certificate::self_signed(request(Use::authority), PrivateKey::generate());
  EXPECT_TRUE(issue(expired).signed_by(authority));
  EXPECT_FALSE(issue(expired).signed_by(namesake));
  EXPECT_FALSE(namesake.signed_by(authority));
}

TEST_F(Certificates, AreAcceptedByOpenSslForTheirHostsAndUseAlone) {
  const std::string long_name = std::string(60, 'a') + '.' + std::string(60, 'b') + ".example";
  const Certificate server = issue(request(Use::server, {long_name, "127.0.0.1", "::1"}));
  EXPECT_TRUE(openssl_accepts(server, {"-purpose", "sslserver", "-verify_hostname", long_name}));
  EXPECT_TRUE(openssl_accepts(server, {"-verify_ip", "127.0.0.1"}));
  EXPECT_TRUE(openssl_accepts(server, {"-verify_ip", "::1"}));
  EXPECT_FALSE(openssl_accepts(server, {"-verify_hostname", "other.example"}));
  EXPECT_FALSE(openssl_accepts(server, {"-purpose", "sslclient"}));
  EXPECT_TRUE(openssl_accepts(issue(request(Use::client)), {"-purpose", "sslclient"}));
  EXPECT_FALSE(openssl_accepts(issue(request(Use::client)), {"-purpose", "sslserver"}));
}

TEST_F(Certificates, RefuseWhatIsNotOne) {
  EXPECT_TRUE(
      fails_with(Fault::usage, "not a certificate", [&] { Certificate::from_pem(key.pem()); }));
  EXPECT_TRUE(fails_with(Fault::usage, "does not belong",
                         [&] { authority.issue(request(Use::client), key.public_key(), key); }));
}

}  // namespace
}  // namespace redtag::testing
