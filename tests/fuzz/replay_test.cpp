// The fuzz targets without libFuzzer: their seeds, what fuzzing has found, and a few mutations.

#include <gtest/gtest.h>

#include <random>

#include "platform/text.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/trials.hpp"

namespace redtag::fuzz {
namespace {

class Replay : public ::testing::TestWithParam<std::size_t> {
 protected:
  void expect_kept(std::string_view input) const {
    EXPECT_NO_THROW(target_.run(input)) << printable(input);
  }

  const Target& target_ = kTargets.at(GetParam());
};

std::string mutated(std::string input, std::mt19937& random) {
  const std::size_t at = random() % input.size();
  const std::size_t length = random() % 8 + 1;
  switch (random() % 4) {
    case 0: return input.erase(at, length);
    case 1: return input.insert(at, input.substr(random() % input.size(), length));
    case 2: input[at] = input[random() % input.size()]; return input;
    default: input[at] = static_cast<char>(random()); return input;
  }
}

TEST_P(Replay, SeedsAndTheirMutations) {
  const std::uint64_t mutations = testing::trial_count(5);
  std::mt19937 random(static_cast<std::uint32_t>(testing::first_seed()));
  for (const std::string& seed : target_.seeds()) {
    expect_kept(seed);
    // These are stretched to a megabyte.
    if (seed.starts_with('~')) continue;
    for (std::uint64_t count = 0; count < mutations; ++count) expect_kept(mutated(seed, random));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Replay, ::testing::Range<std::size_t>(0, kTargets.size()),
                         [](const auto& test) {
                           return std::string(kTargets.at(test.param).name);
                         });

// Each file is named "<target>-<what it broke>".
TEST(Findings, StayFixed) {
  const Path folder = testing::source_root() / "tests/fuzz/findings";
  if (!exists(folder)) GTEST_SKIP() << "needs the checkout";
  for (const Path& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = file.filename();
    const auto* target = std::ranges::find(kTargets, name.substr(0, name.find('-')), &Target::name);
    ASSERT_NE(target, kTargets.end()) << name;
    EXPECT_NO_THROW(target->run(read_file(file, 65'536))) << name;
  }
}

}  // namespace
}  // namespace redtag::fuzz
