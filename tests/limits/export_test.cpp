// The limits on an exported file.

#include "tests/cli/expectations.hpp"
#include "tests/limits/bomb.hpp"
#include "tests/limits/memory_cap.hpp"

namespace redtag::testing {
namespace {

TEST(Exports, ABombIsNotUnpackedPastWhatItDeclares) {
  const StationProgram station;
  ASSERT_EQ(run({"zstd", "--test"}, zstd_bomb()).status, 0);
  for (const auto& [declared, complaint] : kBombs) {
    const Path file = station.folder().write("bomb", Bomb(declared).exported());
    for (const char* command : {"verify", "restore"}) {
      EXPECT_TRUE(ends_with(run_capped(station.command({command, file})), 1, complaint)) << command;
    }
  }
}

TEST(Exports, AManifestIsNotReadPastItsLimit) {
  const StationProgram station;
  const Path file = station.folder().write(
      "export", export_frame(ExportManifest{std::string(8 * kMiB, 's'), {}}));
  EXPECT_TRUE(ends_with(run_capped(station.command({"verify", file})), 1, "manifest"));
}

}  // namespace
}  // namespace redtag::testing
