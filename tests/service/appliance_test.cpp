#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "tests/cli/expectations.hpp"

namespace redtag::testing {
namespace {

TEST(Root, LeavesOnlyFilesThatTheFoldersOwnerHas) {
  constexpr uid_t kService = 12345;
  if (geteuid() != 0) GTEST_SKIP() << "this needs root";
  const StationProgram used(R"({"interlock": {"on_halt": ["true"]}})");
  const StationProgram restored;
  for (const StationProgram* station : {&used, &restored}) {
    make_folder(station->data());
    ASSERT_EQ(chown(station->data().c_str(), kService, kService), 0);
  }
  const Path page = used.folder().write("page.png", "an image");
  used.rows({"submit", "--page", page, "-"}, cards(1, 10, 5));
  used.row({"lists", "add", "-"}, "N512DL\n");
  used.row({"halt", "--reason", "test"});
  // Only root can write there.
  const Path file = used.folder() / "journal.redtag";
  used.row({"export", file});
  restored.row({"restore", file});

  for (const StationProgram* station : {&used, &restored}) {
    EXPECT_EQ(station->count("received"), 10U);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(station->data())) {
      struct stat status {};
      ASSERT_EQ(lstat(entry.path().c_str(), &status), 0);
      EXPECT_EQ(status.st_uid, kService) << entry.path();
      EXPECT_EQ(status.st_gid, kService) << entry.path();
    }
  }
}

TEST(ShippedRules, AreFoundByName) {
  const StationProgram station(R"({"rules": "part145"})");
  EXPECT_EQ(station.run({"check", "-"}, card(1, 5)).status, 0);
  EXPECT_EQ(station.run({"check", "--rules", "mro-basic", "-"}, card(1, 5)).status, 1);
  EXPECT_TRUE(ends_with(station.run({"check", "--rules", "./part145", "-"}), 2, "./part145"));
}

TEST(Watch, PrintsEachChangeAndOutlastsTheAgent) {
  StationProgram station;
  Process watch(station.command({"status", "--watch", "--json"}));
  const auto sees = [&](std::string_view words) {
    std::optional<std::string> line;
    while ((line = watch.read_line()) && !mentions(*line, words)) {
    }
    return line.has_value();
  };
  ASSERT_TRUE(sees("no_store"));
  station.start();
  station.rows({"submit", "-"}, cards(1, 7));
  ASSERT_TRUE(sees(R"("received":7)"));
  station.stop(SIGKILL);
  station.row({"halt", "--reason", "test"});
  EXPECT_TRUE(sees(R"("state":"halted")"));
}

std::string completions(const std::string& words) {
  const std::string script = run(redtag_command({"--completion"})).out + "COMP_WORDS=(redtag " +
                             words + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _redtag\n" +
                             "echo -n ${COMPREPLY[*]}";
  return run({"bash"}, script).out;
}

TEST(Completion, OffersCommandsAndTheirOwnOptions) {
  EXPECT_EQ(completions("res"), "resume restore");
  EXPECT_EQ(completions("--data list --json status --w"), "--watch");
  EXPECT_EQ(completions("list --w"), "");
  EXPECT_EQ(completions("submit ''"), "");
  EXPECT_EQ(completions("--config st"), "");
}

TEST(ManPage, HasEveryCommandAndOption) {
  const std::string page = run(redtag_command({"--man-page"})).out;
  EXPECT_TRUE(mentions(page, ".SS \\&doctor\n"));
  EXPECT_TRUE(mentions(page, "\\-\\-ignore\\-rate N"));
}

TEST(UnityFormat, HasALineForEachTestAndTheClosingCount) {
  const Finished finished = run(
      own_command({"--unity", "--gtest_also_run_disabled_tests", "--gtest_filter=UnitySample.*"}));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              ::testing::MatchesRegex(
                  "tests/service/appliance_test.cpp:[0-9]+:UnitySample.DISABLED_Passes:PASS\n"
                  "[^:]+:[0-9]+:UnitySample.DISABLED_Fails:FAIL: [^\n]*one two\n"
                  "[^:]+:[0-9]+:UnitySample.DISABLED_Skips:IGNORE: why\n"
                  "\n-+\n3 Tests 1 Failures 1 Ignored \nFAIL\n"));
}

TEST(UnitySample, DISABLED_Passes) { SUCCEED(); }
TEST(UnitySample, DISABLED_Fails) { FAIL() << "one\ntwo"; }
TEST(UnitySample, DISABLED_Skips) { GTEST_SKIP() << "why"; }

}  // namespace
}  // namespace redtag::testing
