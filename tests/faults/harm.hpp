#pragma once

#include <gmock/gmock.h>

#include <map>

#include "agent/store/freeing.hpp"
#include "platform/http/http_client.hpp"
#include "platform/http/unix_socket.hpp"
#include "tests/fleet/fleet_test.hpp"

// Ways to damage a station's store, and to see what became of it.
namespace redtag::testing {

using ::testing::HasSubstr;

inline constexpr std::string_view kTellingHooks = R"("interlock": {
    "on_halt": ["sh", "-c", "echo halt >> told"], "on_resume": ["sh", "-c", "echo resume >> told"]},)";

inline std::string contents_of(const Path& file) {
  return exists(file) ? read_file(file, 1U << 28U) : "";
}

inline std::string store_of(const StationProgram& station) {
  return contents_of(station.data() / "data.mdb");
}

// In place, as a disk would.
inline void overwrite_store(const StationProgram& station, std::string_view bytes) {
  station.folder().write("data/data.mdb", bytes);
}

inline bool scanner_is(const StationProgram& station, bool scanning) {
  return eventually([&] {
    return (contents_of(station.data() / "gate") == "scan\n") == scanning &&
           contents_of(station.folder() / "told").ends_with(scanning ? "resume\n" : "halt\n");
  });
}

inline HttpAnswer post_to(const StationProgram& station, std::string_view target,
                          std::string_view body = {}) {
  return http_post(connect_to_unix_socket(station.data() / "redtag.sock").value(), target, body);
}

inline void each_block_in(std::string_view exported,
                          const std::function<void(const Block&)>& visit) {
  ExportReader reader([&](std::size_t size) {
    std::string bytes(exported.substr(0, size));
    exported.remove_prefix(bytes.size());
    return bytes;
  });
  while (const auto block = reader.next()) visit(*block);
}

// Each event as the journal has it, by its number.
inline std::map<std::uint64_t, std::string> events_in(std::string_view exported) {
  std::map<std::uint64_t, std::string> events;
  each_block_in(exported, [&](const Block& block) {
    const std::string lines = block.unpack();
    std::uint64_t number = number_of(block.first());
    for (std::string_view rest = lines; !rest.empty();) events[number++] = take_line(rest);
  });
  return events;
}

// Flips a bit in every copy of the first block whose events mention `words`.
inline void spoil_block_with(const StationProgram& station, std::string_view words) {
  std::string block_bytes;
  each_block_in(station.run({"export"}).out, [&](const Block& block) {
    if (block_bytes.empty() && mentions(block.unpack(), words)) block_bytes = block.bytes();
  });
  ASSERT_FALSE(block_bytes.empty()) << words;
  std::string bytes = store_of(station);
  for (std::size_t at = 0; (at = bytes.find(block_bytes, at)) != std::string::npos;) {
    bytes[at + block_bytes.size() / 2] ^= 1;
  }
  overwrite_store(station, bytes);
}

// As if the hub had acked it all, and room were short.
inline void free_some_history(const StationProgram& station) {
  Store store(station.data());
  Transaction freeing(store, Transaction::Access::write);
  freeing.set_acked({freeing.journal().head(), {}});
  ASSERT_TRUE(free_history(freeing, {}));
  freeing.commit();
}

inline std::vector<std::string> alerts_of(const Fleet& fleet, std::string_view kind) {
  std::vector<std::string> messages;
  for (const Json& alert : rows_of(fleet.run({"alerts", "--json"}).out)) {
    if (alert["kind"].text() == kind) messages.push_back(alert["message"].text());
  }
  return messages;
}

}  // namespace redtag::testing
