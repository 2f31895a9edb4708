#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "platform/error.hpp"

namespace redtag::testing {

// Whether `work` throws an Error of this fault whose message holds `words`.
template <typename Work>
::testing::AssertionResult fails_with(Fault fault, std::string_view words, Work work) {
  try {
    work();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    const bool right = error.fault() == fault && message.find(words) != std::string_view::npos;
    return ::testing::AssertionResult(right) << name_of(error.fault()) << ": " << message;
  }
  return ::testing::AssertionFailure() << "it did not fail";
}

}  // namespace redtag::testing
