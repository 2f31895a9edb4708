#include "platform/crypto/jws.hpp"

#include <gtest/gtest.h>

#include "tests/support/fails_with.hpp"
#include "tests/support/process.hpp"

namespace redtag::testing {
namespace {

Finished run_pyjwt(const std::string& code, const std::string& key, const std::string& token) {
  return run(
      {"/usr/bin/python3", "-c", "import jwt, sys; _, key, token = sys.argv; " + code, key, token});
}

TEST(Keys, SurviveTheirPemAlsoWithWindowsLineEnds) {
  const PrivateKey key = PrivateKey::generate();
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : key.public_key().pem()) windows += c == '\n' ? "\r\n" : std::string(1, c);
  const PublicKey read = PublicKey::from_pem(windows);
  EXPECT_TRUE(read.verifies("hello", PrivateKey::from_pem(key.pem()).sign("hello")));
  EXPECT_EQ(read.id(), key.public_key().id());
  EXPECT_NE(read.id(), PrivateKey::generate().public_key().id());
}

TEST(Keys, OfOtherKindsAreRefusedByName) {
  const std::string rsa = run({"openssl", "genrsa", "1024"}).out;
  const std::string p384 = run({"openssl", "ecparam", "-genkey", "-name", "secp384r1"}).out;
  const std::string edwards = run({"openssl", "genpkey", "-algorithm", "ed25519"}).out;
  EXPECT_TRUE(fails_with(Fault::usage, "1024-bit RSA", [&] { PrivateKey::from_pem(rsa); }));
  EXPECT_TRUE(fails_with(Fault::usage, "384-bit EC", [&] { PrivateKey::from_pem(p384); }));
  EXPECT_TRUE(fails_with(Fault::usage, "not a P-256", [&] { PrivateKey::from_pem(edwards); }));
  EXPECT_TRUE(fails_with(Fault::usage, "not a P-256", [] { PublicKey::from_pem(""); }));
}

TEST(Jws, IsGoodOnlyForItsKeyAndItsClaims) {
  const PrivateKey key = PrivateKey::generate();
  std::string token = Jws::sign(R"({"n":"???>>>"})", key);
  EXPECT_TRUE(Jws(token).signed_by(key.public_key()));
  EXPECT_EQ(Jws(token).claims(), R"({"n":"???>>>"})");
  EXPECT_FALSE(Jws(token).signed_by(PrivateKey::generate().public_key()));
  EXPECT_FALSE(Jws(token.substr(0, token.rfind('.') + 1)).signed_by(key.public_key()));
  token[token.find('.') + 3] ^= 1;
  EXPECT_FALSE(Jws(token).signed_by(key.public_key()));
}

TEST(Jws, RefusesOtherAlgorithmsAndShapes) {
  // The header is {"alg":"none"}.
  EXPECT_TRUE(fails_with(Fault::malformed, "must be ES256",
                         [] { Jws("eyJhbGciOiJub25lIn0.e30.").claims(); }));
  EXPECT_TRUE(fails_with(Fault::malformed, "not a signed token", [] { return Jws("{}"); }));
  EXPECT_TRUE(fails_with(Fault::malformed, "base64url", [] { return Jws("a.b.!!"); }));
}

TEST(Jws, WorksWithPyJwtInBothDirections) {
  const PrivateKey key = PrivateKey::generate();
  const Finished theirs = run_pyjwt("print(jwt.encode({'n': 1}, key, 'ES256'))", key.pem(), "");
  if (theirs.err.find("No module named") != std::string::npos) GTEST_SKIP() << "no python3-jwt";
  const Jws jws(trimmed(theirs.out));
  EXPECT_TRUE(jws.signed_by(key.public_key()));
  EXPECT_EQ(jws.claims(), R"({"n":1})");

  const Finished ours = run_pyjwt("print(jwt.decode(token, key, ['ES256']))",
                                  key.public_key().pem(), Jws::sign(R"({"n":2})", key));
  EXPECT_EQ(ours.out, "{'n': 2}\n") << ours;
}

}  // namespace
}  // namespace redtag::testing
