#include <csignal>
#include <set>

#include "hub/console/routes.hpp"
#include "hub/console/sessions.hpp"
#include "tests/console/caller.hpp"
#include "tests/support/fake_clock.hpp"

namespace redtag::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Guards = ConsoleTest;

std::vector<hub::Route> every_route() {
  std::vector<hub::Route> routes = hub::query_routes();
  for (const hub::Route& route : hub::decision_routes()) routes.push_back(route);
  return routes;
}

TEST_F(Guards, EveryRouteNeedsAUserWithItsRole) {
  const Caller viewer = signed_in("vic", "viewer");
  const Caller engineer = signed_in("eve", "engineer");
  for (const hub::Route& route : every_route()) {
    SCOPED_TRACE(route.path);
    const bool changes = route.method != "GET" && !route.path.ends_with("/check");
    const bool of_users = route.path.starts_with("/api/v1/users");
    EXPECT_EQ(stranger().call(route.method, route.path).status, 401);
    EXPECT_EQ(viewer.call(route.method, route.path).status == 403, changes || of_users);
    EXPECT_EQ(engineer.call(route.method, route.path).status == 403, of_users);
  }
}

TEST_F(Guards, TheOpenApiFileHasEveryRouteAndNoOther) {
  const std::string served = stranger().call("GET", "/openapi.yaml").body;
  std::set<std::string> described;
  std::string_view path;
  for (std::string_view rest = served; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (line.starts_with("  /")) path = line.substr(2, line.size() - 3);
    if (line == "    get:") described.insert(fmt::format("GET {}", path));
    if (line == "    post:") described.insert(fmt::format("POST {}", path));
  }
  std::set<std::string> routed{"GET /api/v1/session", "POST /api/v1/session"};
  for (const hub::Route& route : every_route()) {
    routed.insert(fmt::format("{} {}", route.method, route.path));
  }
  EXPECT_EQ(described, routed);
}

TEST_F(Guards, ASessionEndsWithItsPasswordItsUserOrASignOut) {
  Caller ann = signed_in("Ann Lee", "admin");
  EXPECT_THAT(ann.sign_in("ann lee").head, HasSubstr("HttpOnly; SameSite=Strict"));
  EXPECT_EQ(ann.get("session")["name"].text(), "Ann Lee");
  EXPECT_EQ(ann.call("DELETE", "session").status, 200);
  EXPECT_EQ(ann.call("GET", "fleet").status, 401);

  ann.sign_in("Ann Lee");
  fleet.rows({"user", "role", "Ann Lee", "viewer"});
  EXPECT_EQ(ann.call("GET", "users").status, 403);
  const std::string password =
      fleet.rows({"user", "passwd", "Ann Lee", "--generate"}).at(0)["password"].text();
  EXPECT_EQ(ann.call("GET", "fleet").status, 401);
  EXPECT_EQ(ann.sign_in("Ann Lee").status, 401);
  EXPECT_EQ(ann.sign_in("Ann Lee", password).status, 200);
  fleet.rows({"user", "remove", "Ann Lee"});
  EXPECT_EQ(ann.call("GET", "fleet").status, 401);
  EXPECT_THAT(fleet.run({"--json", "trail"}).out,
              ::testing::AllOf(HasSubstr("user_removed"), Not(HasSubstr("argon2"))));
}

TEST_F(Guards, AUserNeedsALongPasswordAndANameOfTheirOwn) {
  EXPECT_THAT(fleet.run({"user", "add", "ann"}, "").err, HasSubstr("a password must have 12"));
  EXPECT_EQ(fleet.run({"user", "add", "a\x1b[2J", "--generate"}).status, 2);
  const Caller admin = signed_in("ann", "admin");
  EXPECT_THAT(fleet.run({"user", "add", "ANN", "--generate"}).err, HasSubstr("already a user"));

  const Reply added = admin.post("users", R"({"name": "bo", "role": "viewer"})");
  EXPECT_EQ(stranger().sign_in("bo", added.json()["password"].text()).status, 200);
  EXPECT_EQ(admin.post("users/remove", R"({"name": "ann"})").status, 409);
  EXPECT_EQ(admin.post("users/remove", R"({"name": "bo"})").status, 200);
  EXPECT_EQ(fleet.rows({"user", "list"}).size(), 1U);
}

TEST_F(Guards, ATokenActsAsItsUserUntilItIsRemoved) {
  fleet.rows({"user", "add", "robot", "--role", "engineer", "--generate"});
  const std::string token = fleet.rows({"token", "add", "robot"}).at(0)["token"].text();
  const Caller robot = stranger().with("Authorization", "Bearer " + token);
  EXPECT_EQ(robot.post("redrive", R"({"dry_run": true})").status, 200);
  EXPECT_EQ(robot.with("Authorization", "Bearer " + token + "0").call("GET", "fleet").status, 401);
  fleet.rows({"token", "remove", fleet.rows({"token", "list"}).at(0)["token_id"].text()});
  EXPECT_EQ(robot.call("GET", "fleet").status, 401);
}

TEST_F(Guards, AnotherSiteCanNeitherReadNorChangeAnything) {
  const Caller ann = signed_in("ann", "engineer");
  const auto status_with = [&](const std::string& header, const std::string& value) {
    return ann.with(header, value).post("redrive", R"({"dry_run": true})").status;
  };
  EXPECT_EQ(status_with("Host", "localhost:9"), 200);
  EXPECT_EQ(status_with("X-CSRF-Token", ""), 403);
  EXPECT_EQ(status_with("X-CSRF-Token", signed_in("bo", "viewer").headers["X-CSRF-Token"]), 403);
  EXPECT_EQ(status_with("Sec-Fetch-Site", "same-site"), 403);
  EXPECT_EQ(status_with("Content-Type", "text/plain"), 415);
  for (const char* host : {"", "rebound.example", "127.0.0.1.example", "localhost:1@example"}) {
    EXPECT_EQ(ann.with("Host", host).call("GET", "/").status, 421) << host;
  }
  EXPECT_THAT(stranger().call("GET", "/").head, HasSubstr("default-src 'none'; script-src 'self'"));
}

TEST_F(Guards, GuessesAreLimitedWhetherOrNotTheUserExists) {
  Caller ann = signed_in("ann", "viewer");
  for (const char* name : {"ann", "nobody"}) {
    for (std::size_t guess = 0; guess < hub::SignInLimit::kAttempts; ++guess) {
      EXPECT_EQ(stranger().sign_in(name, "a wrong guess").status, 401);
    }
    const Reply limited = stranger().sign_in(name);
    EXPECT_EQ(limited.status, 429);
    EXPECT_THAT(limited.head, HasSubstr("Retry-After"));
  }
  EXPECT_EQ(ann.sign_in("ANN").status, 429);
  EXPECT_EQ(ann.call("GET", "fleet").status, 200);
}

TEST(SignIns, LimitsAndSessionsRunOut) {
  FakeClock clock;
  hub::SignInLimit limit(clock);
  for (std::size_t guess = 0; guess < hub::SignInLimit::kAttempts; ++guess) limit.attempt("ann");
  clock.advance(std::chrono::seconds(59));
  EXPECT_EQ(limit.attempt("ann").count(), 1);
  clock.advance(std::chrono::seconds(1));
  EXPECT_EQ(limit.attempt("ann").count(), 0);

  hub::Sessions sessions(clock);
  const std::string bos = sessions.start({"bo"}).cookie;
  const std::string first = sessions.start({"ann"}).cookie;
  for (std::size_t more = 0; more < hub::Sessions::kMostForAUser; ++more) {
    EXPECT_NE(sessions.find(first), nullptr);
    clock.advance(Milliseconds(1));
    sessions.start({"ann"});
  }
  EXPECT_EQ(sessions.find(first), nullptr);
  EXPECT_NE(sessions.find(bos), nullptr);
  clock.advance(hub::Sessions::kLifetime);
  EXPECT_EQ(sessions.find(bos), nullptr);
}

TEST_F(Guards, BadRequestsGetAReason) {
  const Caller ann = signed_in("ann", "engineer");
  EXPECT_THAT(ann.call("GET", "entries?tial=N1").body, HasSubstr("takes no parameter"));
  EXPECT_THAT(ann.call("GET", "entries?state=redriven").body, HasSubstr("the state must be"));
  EXPECT_THAT(ann.post("redrive", "{}").body, HasSubstr("dry_run must be"));
  EXPECT_EQ(ann.post("redrive", "{").status, 400);
  EXPECT_EQ(ann.call("GET", "redrive").status, 405);
  EXPECT_EQ(ann.call("GET", "pages/..").status, 404);
  EXPECT_EQ(stranger().sign_in("ann", std::string(10'000, 'x')).status, 413);
}

TEST_F(Guards, TwoHubsShareAMachineUnlessOneInsistsOnAPort) {
  Fleet other;
  const std::string url = other.rows({"console-url", "--wait", "60"}).at(0)["url"].text();
  const std::string ours = fmt::format("127.0.0.1:{}", stranger().port);
  EXPECT_THAT(url, ::testing::AllOf(HasSubstr("http://127.0.0.1:"), Not(HasSubstr(ours + "/"))));
  other.stop_hub(SIGKILL);
  EXPECT_THAT(other.run({"console-url"}).err, HasSubstr("no hub is running"));
  EXPECT_THAT(other.run({"run", "--listen", ours}).err, HasSubstr("the port is taken"));
}

TEST_F(Guards, OffLoopbackItNeedsTls) {
  EXPECT_EQ(fleet.stop_hub(SIGTERM).status, 0);
  const Finished refused = fleet.run({"run", "--listen", "0.0.0.0:0"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("is not loopback, so the console needs TLS"));
  EXPECT_THAT(fleet.run({"run", "--listen", "8145"}).err, HasSubstr("must be HOST:PORT"));
}

TEST_F(Guards, ItServesTls) {
  fleet.stop_hub(SIGTERM);
  fleet.rows({"user", "add", "ann"}, kPassword);
  const Path folder = fleet.hub_folder();
  const auto run_with_key = [&](const char* key) {
    return hub_command({"--dir", folder, "run", "--listen", "127.0.0.1:0", "--tls-certificate",
                        folder / "broker.pem", "--tls-key", folder / key});
  };
  EXPECT_THAT(run(run_with_key("hub.key")).err, HasSubstr("cannot use the key"));

  Process hub(run_with_key("broker.key"));
  const std::string url = fleet.rows({"console-url", "--wait", "60"}).at(0)["url"].text();
  const auto curl = [&](const Arguments& more) {
    Arguments all{"curl", "-qsS", "--noproxy", "*", "--cacert", folder / "ca.pem"};
    all.insert(all.end(), more.begin(), more.end());
    return run(all);
  };
  EXPECT_NE(curl({"http" + url.substr(url.find(':'))}).status, 0);
  const std::string body = fmt::format(R"({{"name": "ann", "password": "{}"}})", kPassword);
  EXPECT_THAT(curl({"-i", "--json", body, url + "api/v1/session"}).out, HasSubstr("; Secure"));
  const std::string spec = read_file(source_root() / "docs/openapi.yaml", 1U << 20U);
  EXPECT_EQ(curl({url + "openapi.yaml", url + "openapi.yaml"}).out, spec + spec);
  EXPECT_THAT(curl({"-H", "Host: other.example", url}).out, HasSubstr(R"("code":"host")"));
  EXPECT_EQ(hub.stop(SIGTERM).status, 0);
}

}  // namespace
}  // namespace redtag::testing
