#include "agent/protocol/window.hpp"

#include <gtest/gtest.h>

namespace redtag {
namespace {

const std::vector<Violation> kNotAnInteger{{"ata_chapter", "type", "not an integer", ""}};

// How many violations in a row it takes to halt.
std::uint64_t violations_to_halt(const Policy& policy,
                                 const std::vector<Violation>& violations = kNotAnInteger) {
  Window window;
  std::uint64_t count = 0;
  for (; !window.halt_cause(policy) && count < 2000; ++count) window.add(policy, violations, {});
  return count;
}

TEST(Window, HaltsOnlyAboveTheThresholdWhateverFloatingPointMakesOfIt) {
  EXPECT_EQ(violations_to_halt({}), 21U);
  for (std::uint64_t percent = 0; percent < 100; ++percent) {
    const Rate rate = Rate::of(static_cast<double>(percent) / 100);
    EXPECT_EQ(violations_to_halt({.window = 100, .threshold = rate}), percent + 1);
  }
  EXPECT_EQ(violations_to_halt({.threshold = Rate::of(1)}), 2000U);
}

TEST(Window, ForgetsAViolationExactlyAWindowLater) {
  for (const int clean : {979, 980}) {
    Window window;
    for (int i = 0; i < 20; ++i) window.add({}, kNotAnInteger, {});
    for (int i = 0; i < clean; ++i) window.add({}, {}, {});
    window.add({}, kNotAnInteger, {});
    EXPECT_EQ(window.halt_cause({}).has_value(), clean == 979);
  }
}

TEST(Window, NamesTheCommonestCause) {
  Window window;
  for (int i = 0; i < 31; ++i) window.add({}, {}, {});
  for (int i = 0; i < 21; ++i) window.add({}, kNotAnInteger, {});
  EXPECT_EQ(window.halt_cause({}), "ata_chapter: not an integer, in 21 of the last 52 records");
}

TEST(Window, GivesLowConfidenceARateOfItsOwn) {
  EXPECT_EQ(violations_to_halt({}, {{"part_number", "low_confidence", "low confidence", ""}}),
            101U);
}

}  // namespace
}  // namespace redtag
