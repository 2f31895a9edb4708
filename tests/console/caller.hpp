#pragma once

#include <gmock/gmock.h>

#include "tests/support/fleet.hpp"
#include "tests/support/records.hpp"

namespace redtag::testing {

constexpr std::string_view kPassword = "correct horse battery";

struct Reply {
  int status = 0;
  std::string head;
  std::string body;

  Json json() const { return Json::parse(body); }
};
std::ostream& operator<<(std::ostream& stream, const Reply& reply);

// Someone at the console's port, with the headers that they send.
struct Caller {
  std::uint16_t port = 0;
  std::map<std::string, std::string> headers{{"Host", "127.0.0.1"},
                                             {"Content-Type", "application/json"}};

  // A path that does not start with a slash is under /api/v1/.
  Reply call(std::string_view method, std::string_view path, std::string_view body = {}) const;
  // Fails the test unless the status is 200.
  Json get(std::string_view path) const;
  Reply post(std::string_view path, std::string_view body) const {
    return call("POST", path, body);
  }
  // Keeps the cookie and the CSRF token, if it succeeds.
  Reply sign_in(std::string_view name, std::string_view password = kPassword);
  // With that header, or without it if `value` is empty.
  Caller with(const std::string& header, const std::string& value) const;
};

// A real fleet, and the way to its console.
class ConsoleTest : public ::testing::Test {
 protected:
  ConsoleTest();

  Caller stranger() const { return {port_}; }
  Caller signed_in(const std::string& name, const std::string& role);
  // Starts a station, and returns once the hub has these records.
  FleetStation& station_with(const std::string& records, const Arguments& options = {});

  Fleet fleet;

 private:
  std::uint16_t port_ = 0;
};

}  // namespace redtag::testing
