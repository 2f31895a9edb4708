#include <gmock/gmock.h>

#include <csignal>

#include "hub/oversight/alerts.hpp"
#include "hub/oversight/notifier.hpp"
#include "hub/trust/authority.hpp"
#include "tests/hub/rig.hpp"
#include "tests/support/fleet.hpp"
#include "tests/support/ports.hpp"

namespace redtag::hub {
namespace {

class WebhookReceiver {
 public:
  explicit WebhookReceiver(const testing::Arguments& tls_files = {})
      : process_(command(tls_files)) {}

  std::string url(int status, std::string_view start = "http://127.0.0.1") const {
    return fmt::format("{}:{}/{}", start, port_, status);
  }
  Json next() { return Json::parse(process_.read_line().value_or("{}")); }
  // A request is printed before it is answered, so after a step all are there.
  std::vector<Json> so_far() {
    std::vector<Json> all;
    while (const auto line = process_.read_line(Milliseconds(20)))
      all.push_back(Json::parse(*line));
    return all;
  }

 private:
  static testing::Arguments command(testing::Arguments words) {
    words.insert(words.begin(),
                 {"python3", testing::source_root() / "tests/hub/webhook_receiver.py"});
    return words;
  }

  testing::Process process_;
  std::string port_ = process_.read_line().value_or("");
};

void set_alert_settings(const Folder& folder, std::string_view alerts) {
  replace_file(folder.settings(),
               fmt::format(R"({{"url": "{}", "alerts": {}}})", Settings::read(folder).url, alerts));
}

void set_webhook(const Folder& folder, const std::string& url) {
  set_alert_settings(folder, fmt::format(R"({{"webhook": {{"url": "{}", "token": "s3"}}}})", url));
}

class Webhooks : public HubTest {
 protected:
  void happens(EventBody event) {
    bay.write(std::move(event));
    deliver({bay.batch()});
  }

  Scribe bay = enrolled("bay");
};

TEST_F(Webhooks, GetEachChangeInOrderThroughFailuresAndARestart) {
  WebhookReceiver far;
  Notifier notifier(hub);
  happens(Halted{"h1", kAnn});
  notifier.step();
  set_webhook(hub.folder, far.url(500));
  for (int second = 0; second < 15; ++second, clock.advance(std::chrono::seconds(1)))
    notifier.step();
  const std::vector<Json> refused = far.so_far();
  ASSERT_EQ(refused.size(), 4U) << "at 0, 2, 6 and 14 seconds";
  happens(Resumed{"h1", kAnn});
  notifier.step();

  Hub restarted(hub.folder.root, clock);
  set_webhook(hub.folder, far.url(204));
  Notifier(restarted).step();
  Notifier(restarted).step();
  const std::vector<Json> taken = far.so_far();
  ASSERT_EQ(taken.size(), 2U);
  EXPECT_EQ(taken[0]["body"].print(), refused[0]["body"].print());
  EXPECT_EQ(taken[0]["authorization"].text(), "Bearer s3");
  EXPECT_EQ(taken[0]["body"]["change"].text(), "raised");
  EXPECT_EQ(taken[1]["body"]["change"].text(), "cleared");
  EXPECT_EQ(taken[1]["body"]["id"].text(), "station_halted/bay/h1");
}

TEST_F(Webhooks, FollowNoRedirectAndTheirFailureIsAnAlert) {
  WebhookReceiver far;
  set_webhook(hub.folder, far.url(307));
  happens(Halted{"h1", kAnn});
  Notifier(hub).step();
  EXPECT_EQ(far.so_far().size(), 1U);
  clock.advance(std::chrono::minutes(6));
  EXPECT_EQ(current_alerts(hub).back().kind, "webhook_failing");
}

TEST_F(Webhooks, CheckTheCertificateAndItsName) {
  // The certificates of a hub on the fake clock may not be valid yet.
  init_hub(scratch / "now", {.hosts = {"localhost"}}, system_clock(), kAnn);
  const Folder now{scratch / "now"};
  WebhookReceiver secure({now.certificate("broker"), now.key("broker")});
  const std::string named = secure.url(200, "https://localhost");
  EXPECT_NE(Webhook{named}.post("{}", {}), std::nullopt);
  EXPECT_NE(
      (Webhook{secure.url(200, "https://127.0.0.1"), "", now.certificate("ca")}.post("{}", {})),
      std::nullopt);
  EXPECT_EQ(secure.so_far().size(), 0U);
  EXPECT_EQ((Webhook{named, "", now.certificate("ca")}.post("{}", {})), std::nullopt);
}

TEST_F(Webhooks, WithWrongSettingsAreRefusedByName) {
  for (const auto& [alerts, words] :
       {std::pair{R"({"webhook": {"url": "http://hooks.invalid/x"}})", "alerts.webhook.url"},
        {R"({"webhook": {"url": "file:///x"}})", "alerts.webhook.url"},
        {R"({"webhook": {"url": "http://localhost", "token": "a\r\nb"}})", "alerts.webhook.token"},
        {R"({"open_days": 0})", "alerts.open_days"},
        {R"({"silent": 5})", "alerts.silent"}}) {
    set_alert_settings(hub.folder, alerts);
    EXPECT_TRUE(fails_with(Fault::usage, words, [&] { AlertSettings::read(hub.folder); }));
  }
}

TEST_F(Webhooks, DoNotCallStationsSilentBeforeTheHubCouldHearThem) {
  deliver({bay.batch(), bay.status()});
  clock.advance(std::chrono::hours(3));
  Notifier notifier(hub);
  notifier.step();
  EXPECT_EQ(hub.database.alerts.raised().size(), 0U);
  clock.advance(std::chrono::minutes(2));
  notifier.step();
  EXPECT_EQ(hub.database.alerts.raised().at(0).alert.id, "station_silent/bay");
}

TEST(RunningHub, SyncsWhileItsWebhookHangsAndTellsItAfterAKill) {
  testing::Fleet fleet;
  const Folder folder{fleet.hub_folder()};
  const std::uint16_t port = testing::free_port();
  const File never_answers = testing::listen_on_loopback(port);
  set_webhook(folder, fmt::format("http://127.0.0.1:{}/", port));
  testing::FleetStation& station = fleet.enroll("bay");
  station.start();
  station.row({"halt", "--reason", "smudged"});
  ASSERT_TRUE(
      testing::eventually([&] { return fleet.hub_log().find("smudged") != std::string::npos; }));
  station.rows({"submit", "-"}, testing::cards(1, 50), 3);
  ASSERT_TRUE(testing::Fleet::drained(station));
  EXPECT_THAT(fleet.run({"alerts"}).out, ::testing::HasSubstr("critical bay is halted: smudged"));

  fleet.stop_hub(SIGKILL);
  WebhookReceiver far;
  set_webhook(folder, far.url(200));
  fleet.start_hub();
  EXPECT_EQ(far.next()["body"]["change"].text(), "raised");
  station.row({"resume", "--reason", "cleaned"});
  EXPECT_EQ(far.next()["body"]["change"].text(), "cleared");
  EXPECT_EQ(fleet.stop_hub(SIGTERM).status, 0);
}

}  // namespace
}  // namespace redtag::hub
