#pragma once

#include <cstdint>
#include <cstdlib>

#include "platform/error.hpp"
#include "platform/text.hpp"

// A random test has a quick form, which runs by default, and a long one. They differ only in these.
namespace redtag::testing {

// A value that is no number is an error, lest a long run quietly become a quick one.
inline std::uint64_t number_from_environment(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  if (text == nullptr) return fallback;
  const auto number = parse_unsigned(text);
  if (!number) fail(Fault::usage, "${} must be a whole number, not '{}'", name, text);
  return *number;
}

inline std::uint64_t trial_count(std::uint64_t quick) {
  return number_from_environment("REDTAG_TRIALS", quick);
}

// Where each trial has a seed of its own, they count up from this one.
inline std::uint64_t first_seed() { return number_from_environment("REDTAG_SEED", 1); }

}  // namespace redtag::testing
