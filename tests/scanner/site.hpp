#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "tests/support/records.hpp"
#include "tests/support/station_program.hpp"

namespace redtag::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// A station, and the files that a site keeps around it.
class Site : public ::testing::Test {
 protected:
  Path at(const Path& name) const { return station.folder() / name; }
  bool has(const Path& name) const { return exists(symlink_status(at(name))); }
  // Empty if it is missing.
  std::string text(const Path& name) const {
    return has(name) ? read_file(at(name), 1U << 26U) : "";
  }
  Path write(const Path& name, std::string_view bytes) const {
    create_directories(at(name).parent_path());
    return station.folder().write(name, bytes);
  }
  [[nodiscard]] bool appears(const Path& name) const {
    return eventually([&] { return has(name); });
  }
  [[nodiscard]] bool comes_to_say(const Path& name, std::string_view expected) const {
    return eventually([&] { return text(name) == expected; });
  }
  [[nodiscard]] bool reaches(std::string_view field, std::uint64_t count) const {
    return eventually([&] { return station.count(field) >= count; }) &&
           station.count(field) == count;
  }
  void halt() const { station.row({"halt", "--reason", "dirty glass"}); }
  void resume() const { station.row({"resume", "--reason", "cleaned"}); }
  // For showing that something does not happen.
  static void linger() { std::this_thread::sleep_for(Milliseconds(400)); }

  StationProgram station;
};

}  // namespace redtag::testing
