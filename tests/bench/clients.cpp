// Clients of the socket that each send one record and wait for its verdict before the next.
//
//   clients_bench SOCKET RECORDS.jsonl CLIENTS
#include <fmt/core.h>

#include <atomic>
#include <future>
#include <span>
#include <vector>

#include "platform/error.hpp"
#include "platform/http/http_client.hpp"
#include "platform/http/unix_socket.hpp"
#include "platform/text.hpp"

namespace redtag::testing {
namespace {

void send_all_records(const Path& socket, const Path& file, unsigned long client_count) {
  const std::string lines = read_file(file, std::size_t{1} << 30U);
  std::vector<std::string_view> records;
  for (std::string_view rest = lines; !rest.empty();) records.push_back(take_line(rest));

  std::atomic<std::size_t> next = 0;
  const auto client = [&] {
    const std::optional<File> agent = connect_to_unix_socket(socket);
    if (!agent) fail(Fault::not_found, "no agent listens on {}", socket.native());
    for (std::size_t index = 0; (index = next++) < records.size();) {
      const HttpAnswer answer = http_post(*agent, "/v1/records", records[index]);
      if (answer.status != 200 || answer.body.empty()) fail(Fault::refused, "{}", answer.body);
    }
  };
  std::vector<std::future<void>> clients(client_count);
  for (auto& each : clients) each = std::async(std::launch::async, client);
  for (auto& each : clients) each.get();
}

}  // namespace
}  // namespace redtag::testing

int main(int count, char** words) try {
  const std::span arguments(words, static_cast<std::size_t>(count));
  if (count != 4) return 2;
  redtag::testing::send_all_records(arguments[1], arguments[2], std::stoul(arguments[3]));
} catch (const std::exception& failure) {
  static_cast<void>(std::fputs(failure.what(), stderr));
  return 1;
}
