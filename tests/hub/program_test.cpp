#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "tests/cli/expectations.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/ports.hpp"

namespace redtag::testing {
namespace {

// The real `redtag-hub`, with one real station enrolled.
class HubProgram : public ::testing::Test {
 protected:
  HubProgram() {
    done({"init", "--host", "localhost", "--port", std::to_string(port)});
    station.configure(R"({"data": "data", "halt": {"threshold": 1}})");
    done({"enroll", "bay", "--out", station.folder().path()});
  }

  Arguments command(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"--dir", dir, "--json"});
    return hub_command(arguments);
  }
  Finished hub(const Arguments& arguments) const { return run(command(arguments)); }
  std::vector<Json> done(const Arguments& arguments) const {
    const Finished finished = hub(arguments);
    EXPECT_EQ(finished.status, 0) << finished;
    return rows_of(finished.out);
  }

  // Whether the broker takes a publish from the holder of <identity>.pem and <identity>.key.
  bool may_publish(const std::string& identity, const std::string& topic) const {
    const Finished finished =
        run({"mosquitto_pub", "-h", "localhost", "-p", std::to_string(port), "-V", "5", "-q", "1",
             "--cafile", dir / "ca.pem", "--cert", identity + ".pem", "--key", identity + ".key",
             "-t", "redtag/v1/" + topic, "-m", "x"});
    return finished.status == 0 && finished.err.empty();
  }

  Scratch scratch;
  Path dir = scratch / "the hub";
  std::uint16_t port = free_port();
  StationProgram station;
};

TEST_F(HubProgram, KeepsItsKeysPrivateAndRefusesToOverwriteThem) {
  int keys = 0;
  for (const Path& folder : {dir, station.folder().path()}) {
    for (const Path& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (file.extension() != ".key") continue;
      ++keys;
      EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms{0600}) << file;
    }
  }
  EXPECT_EQ(keys, 7);
  EXPECT_TRUE(ends_with(hub({"init", "--host", "other"}), 1, "already holds a hub"));
  EXPECT_TRUE(ends_with(hub({"enroll", "bay", "--out", scratch / "b"}), 1, "already enrolled"));
  EXPECT_TRUE(ends_with(hub({"enroll", "next", "--out", station.folder().path()}), 1,
                        "another station's key"));
}

TEST_F(HubProgram, RootLeavesOnlyFilesThatTheFoldersOwnerHas) {
  constexpr uid_t kService = 12345;
  if (geteuid() != 0) GTEST_SKIP() << "this needs root";
  const Scratch home;
  dir = home.path();
  ASSERT_EQ(chown(dir.c_str(), kService, kService), 0);
  done({"init", "--host", "localhost", "--port", std::to_string(port)});
  // Only root can use the station's folder and the stick.
  done({"enroll", "bay", "--out", station.folder().path(), "--key",
        station.folder() / "station.key"});
  station.row({"submit", "--page", scratch.write("page.png", "an image"), "-"}, bad_card(1));
  const Scratch stick;
  done({"import", station.row({"export", stick.path()})["file"].text()});
  const std::string list =
      done({"lists", "add", scratch.write("list", "N512DL\n")}).at(0)["sha256"].text();
  done({"rotate-key"});
  done({"renew", "--hub"});
  done({"revoke", "bay"});
  remove(dir / "lists" / list);
  EXPECT_EQ(hub({"verify"}).status, 1);
  Process service(command({"run"}));
  done({"console-url", "--wait", "60"});

  for (const char* name : {"pages", "verify.failed", "run.lock", "hub.db-wal"})
    EXPECT_TRUE(exists(dir / name)) << name;
  for (const Path& file : std::filesystem::recursive_directory_iterator(dir)) {
    struct stat status {};
    ASSERT_EQ(lstat(file.c_str(), &status), 0);
    EXPECT_EQ(status.st_uid, kService) << file;
    EXPECT_EQ(status.st_gid, kService) << file;
  }
  EXPECT_EQ(service.stop(SIGTERM).status, 0);
}

TEST_F(HubProgram, VerifyFindsAPageOrAListThatWasAlteredOrRemoved) {
  station.row({"submit", "--page", scratch.write("page.png", "an image"), "-"}, bad_card(1));
  done({"import", station.row({"export", scratch.path()})["file"].text()});
  done({"lists", "add", scratch.write("list", "N512DL\n")});
  for (const char* folder : {"pages", "lists"}) {
    const Path file = *std::filesystem::directory_iterator(dir / folder);
    const std::string sound = read_file(file, 100);
    replace_file(file, "rot");
    EXPECT_TRUE(ends_with(hub({"verify"}), 1, file.string() + " does not have the hash"));
    remove_all(dir / folder);
    EXPECT_TRUE(ends_with(hub({"verify"}), 1, file.string() + " has been removed"));
    make_folder(dir / folder);
    replace_file(file, sound);
    EXPECT_EQ(done({"verify"}).at(0)[folder].number(), 1U);
  }
}

TEST_F(HubProgram, ATerminalGetsARawRecordsControlCodesEscaped) {
  const std::string key = station.row({"submit", "-"}, "\x1b[2J")["quarantine_key"].text();
  done({"import", station.row({"export", scratch.path()})["file"].text()});
  std::string line;
  for (const std::string& word : command({"show", key, "--raw"})) line += " '" + word + "'";
  EXPECT_EQ(run({"script", "-qec", line, "/dev/null"}).out, "\\x1b[2J\r\n");
}

TEST_F(HubProgram, RefusesWrongUsageBeforeQueueingAnything) {
  const std::string rules = scratch.write("rules.json", R"({"type": "thing"})");
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"enroll", "redtag hub", "--out", scratch / "x"}, "cannot name a station"},
      {{"command", "bay", "halt"}, "--reason"},
      {{"command", "bay", "reboot"}, "is not one of"},
      {{"command", "bay", "status", "--wait", "soon"}, "whole number"},
      {{"command", "bay", "status", "--all"}, "does not take"},
      {{"command", "bay", "set-config", "--settings", R"({"interlock": {}})"}, "not a known key"},
      {{"rules", "push", rules, "--all"}, "rules.json"},
      {{"list", "--state", "shut"}, "--state must be"}};
  for (const auto& [arguments, complaint] : cases)
    EXPECT_TRUE(ends_with(hub(arguments), 2, complaint));
  EXPECT_TRUE(ends_with(hub({"command", "@nowhere", "status"}), 1, "in group nowhere"));
  EXPECT_TRUE(done({"commands", "--all"}).empty());
}

TEST_F(HubProgram, ItsBrokerLetsEachWriteOnlyItsOwnTopics) {
  Broker broker(dir / "mosquitto.conf", port);
  done({"enroll", "late", "--out", scratch / "late"});
  const std::string late = scratch / "late/station";
  EXPECT_TRUE(may_publish(late, "late/journal"));
  EXPECT_FALSE(may_publish(late, "bay/journal"));
  EXPECT_FALSE(may_publish(late, "late/ack"));
  EXPECT_FALSE(may_publish(late, "late/command"));
  EXPECT_TRUE(may_publish(dir / "hub", "late/command"));
  EXPECT_FALSE(may_publish(dir / "broker", "late/command"));

  done({"revoke", "late"});
  broker.stop();
  broker.start();
  EXPECT_FALSE(may_publish(late, "late/journal"));
  EXPECT_TRUE(may_publish(station.folder() / "station", "bay/journal"));
}

TEST_F(HubProgram, ImportsAStickOnceAndOnlyIfItIsWholeAndSigned) {
  const std::string file = scratch / "bay.redtag";
  station.rows({"submit", "-"}, cards(1, 30, 10) + "\xff\n");
  station.rows({"export", file});
  std::string cut = read_file(file, 1U << 20U);
  cut.pop_back();
  EXPECT_TRUE(ends_with(hub({"import", scratch.write("cut", cut)}), 1, "cut short"));
  EXPECT_TRUE(done({"ledger"}).empty());

  done({"import", file});
  done({"import", file});
  EXPECT_EQ(done({"ledger"}).size(), 27U);
  EXPECT_EQ(done({"stations"}).at(0)["received"].number(), 31U);
  const Json entry = done({"list"}).at(3);
  EXPECT_EQ(entry["seen_count"].number(), 1U);
  EXPECT_EQ(hub({"show", entry["quarantine_key"].text(), "--raw"}).out, "\xff");
  station.rows({"ack", file + ".ack"});
  EXPECT_EQ(station.count("unsynced"), 0U);

  const StationProgram unenrolled(R"({"station_id": "bay"})");
  unenrolled.rows({"submit", "-"}, cards(100, 1));
  unenrolled.rows({"export", scratch / "loose"});
  EXPECT_TRUE(ends_with(hub({"import", scratch / "loose"}), 1, "not signed"));
  done({"import", scratch / "loose", "--vouch-for", "bay", "--reason", "carried it myself"});
  EXPECT_EQ(done({"ledger"}).size(), 28U);
  done({"verify"});
  const std::vector<Json> files = done({"export", scratch / "out"});
  EXPECT_EQ(files.size(), 3U);
  for (const Json& each : files) station.rows({"verify", each["file"].text()});
}

TEST_F(HubProgram, AStickWithSeveralExportsIsTakenInAnyOrderAndABadFileHoldsUpNoOther) {
  std::vector<std::string> files;
  for (const unsigned first : {1U, 6U}) {
    station.rows({"submit", "-"}, cards(first, 5));
    files.push_back(station.row({"export", scratch.path()})["file"].text());
  }
  const std::string junk = scratch.write("junk", "junk");
  EXPECT_TRUE(ends_with(hub({"import", junk, files[1], files[0]}), 1, junk));
  EXPECT_EQ(done({"ledger"}).size(), 10U);
  EXPECT_TRUE(ends_with(hub({"import", files[0], files[1], "--ack", junk}), 2, "for one FILE"));
}

TEST_F(HubProgram, WorksWithASitesOwnBrokerAndCertificates) {
  // The first hub's authority and broker stand in for the site's.
  const Broker broker(dir / "mosquitto.conf", port);
  const Path site = std::exchange(dir, scratch / "second");
  done({"init", "--url", fmt::format("ssl://localhost:{}", port), "--ca", site / "ca.pem",
        "--certificate", site / "hub.pem", "--key", site / "hub.key"});
  EXPECT_TRUE(ends_with(hub({"enroll", "bay", "--out", scratch / "x"}), 2, "no authority"));
  const std::string certificate = station.folder() / "station.pem";
  EXPECT_TRUE(
      ends_with(hub({"enroll", "dock", "--out", scratch / "x", "--certificate", certificate}), 2,
                "is for \"bay\""));
  done({"enroll", "bay", "--out", station.folder().path(), "--certificate", certificate});

  Process service(command({"run"}));
  ASSERT_TRUE(eventually([&] { return mentions(service.err(), "hub.connected"); }));
  EXPECT_TRUE(ends_with(hub({"run"}), 1, "already running"));
  station.start();
  done({"command", "bay", "set-config", "--settings", R"({"halt": {"threshold": 0}})", "--wait",
        "60"});
  done({"command", "all", "halt", "--reason", "test", "--wait", "60"});
  station.rows({"submit", "-"}, cards(1, 2, 1), 3);
  EXPECT_EQ(hub({"command", "bay", "resume", "--reason", "test", "--wait", "60"}).status, 3);
  EXPECT_EQ(service.stop(SIGTERM).status, 0);
}

TEST_F(HubProgram, TheCommandInTheProtocolDocumentHaltsAStation) {
  const std::string page = read_file(source_root() / "docs/protocol.md", 1U << 20U);
  const std::size_t start = page.find("```sh\n") + 6;
  const std::string script = page.substr(start, page.find("```", start) - start);
  const Broker broker(dir / "mosquitto.conf", port);
  station.start();
  ASSERT_TRUE(eventually([&] { return station.row({"status"})["link"]["connected"].flag_or(); }));
  const Finished sent = run({"env", "PATH=/usr/bin:/bin", "HUB=" + dir.string(), "HOST=localhost",
                             fmt::format("PORT={}", port), "STATION=bay", "sh", "-ec", script});
  ASSERT_EQ(sent.status, 0) << sent;
  EXPECT_TRUE(eventually([&] { return station.row({"status"})["state"].text() == "halted"; }));
}

TEST_F(HubProgram, TheExampleConsumerDrainsAStationInPiecesAndGoesOnAfterARestart) {
  const std::string config = read_file(dir / "mosquitto.conf", 1U << 20U);
  const Broker broker(
      scratch.write("small.conf", "max_packet_size 1024\n" +
                                      config.substr(0, config.find("max_packet_size")) +
                                      config.substr(config.find("listener"))),
      port);
  station.start();
  std::string events;
  for (const unsigned first : {0U, 300U}) {
    Process consumer({"/usr/bin/python3", source_root() / "examples/consumer.py", dir,
                      station.folder() / "station.pem", scratch / "journal.zst"});
    ASSERT_TRUE(
        eventually([&] { return mentions(consumer.err(), "listening") || !consumer.running(); }));
    station.rows({"submit", "-"}, cards(first, 300));
    ASSERT_TRUE(eventually([&] {
      while (const auto line = consumer.read_line(Milliseconds(10))) events += *line + '\n';
      return station.count("unsynced") == 0 || !consumer.running();
    }));
    ASSERT_TRUE(consumer.running()) << consumer.err();
    events += consumer.stop(SIGTERM).out;
  }
  EXPECT_EQ(rows_of(events).size(), station.count("sequence"));
  EXPECT_EQ(run({"zstd", "-dc", scratch / "journal.zst"}).out, events);
}

}  // namespace
}  // namespace redtag::testing
