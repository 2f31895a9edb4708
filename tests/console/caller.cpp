#include "tests/console/caller.hpp"

#include "platform/json_writer.hpp"
#include "tests/support/ports.hpp"

namespace redtag::testing {

std::ostream& operator<<(std::ostream& stream, const Reply& reply) {
  return stream << reply.head << "\n" << reply.body;
}

Reply Caller::call(std::string_view method, std::string_view path, std::string_view body) const {
  std::string request =
      fmt::format("{} {}{} HTTP/1.0\r\n", method, path.starts_with('/') ? "" : "/api/v1/", path);
  for (const auto& [name, value] : headers) request += fmt::format("{}: {}\r\n", name, value);
  const File socket = connect_to_loopback(port);
  socket.write(fmt::format("{}Content-Length: {}\r\n\r\n{}", request, body.size(), body));
  const std::string reply = socket.read(std::size_t{1} << 22U);
  const std::size_t end = reply.find("\r\n\r\n");
  return {std::stoi(reply.substr(reply.find(' '))), reply.substr(0, end), reply.substr(end + 4)};
}

Json Caller::get(std::string_view path) const {
  const Reply reply = call("GET", path);
  EXPECT_EQ(reply.status, 200) << reply;
  return reply.json();
}

Reply Caller::sign_in(std::string_view name, std::string_view password) {
  Reply reply = post("session", json_object([&](JsonWriter& json) {
                       json.text("name", name).text("password", password);
                     }));
  if (reply.status != 200) return reply;
  const std::size_t cookie = reply.head.find("redtag-");
  headers["Cookie"] =
      "other=1; " + reply.head.substr(cookie, reply.head.find(';', cookie) - cookie);
  headers["X-CSRF-Token"] = reply.json()["csrf_token"].text();
  return reply;
}

Caller Caller::with(const std::string& header, const std::string& value) const {
  Caller changed = *this;
  changed.headers[header] = value;
  if (value.empty()) changed.headers.erase(header);
  return changed;
}

ConsoleTest::ConsoleTest() {
  const std::string url = fleet.rows({"console-url", "--wait", "60"}).at(0)["url"].text();
  port_ = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
}

Caller ConsoleTest::signed_in(const std::string& name, const std::string& role) {
  fleet.rows({"user", "add", name, "--role", role}, fmt::format("{}\r\n", kPassword));
  Caller caller = stranger();
  EXPECT_EQ(caller.sign_in(name).status, 200);
  return caller;
}

FleetStation& ConsoleTest::station_with(const std::string& records, const Arguments& options) {
  FleetStation& station = fleet.enroll("hangar-1");
  station.start();
  Arguments submit{"submit", "-"};
  submit.insert(submit.end(), options.begin(), options.end());
  station.run(submit, records);
  EXPECT_TRUE(Fleet::drained(station));
  return station;
}

}  // namespace redtag::testing
