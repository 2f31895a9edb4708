#pragma once

#include <gtest/gtest.h>

#include "tests/support/records.hpp"
#include "tests/support/station_program.hpp"

namespace redtag::testing {

inline bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

inline ::testing::AssertionResult ends_with(const Finished& finished, int status,
                                            std::string_view complaint) {
  return ::testing::AssertionResult(finished.status == status && mentions(finished.err, complaint))
         << finished;
}

}  // namespace redtag::testing
