#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/json.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::testing {

std::vector<Json> rows_of(std::string_view json_lines);
// Runs it with --json. Fails the test unless the exit status is `status`.
std::vector<Json> json_rows(const std::function<Finished(const Arguments&)>& program,
                            Arguments arguments, int status);

// The real `redtag` on a folder of its own, which holds `redtag.json` and `data/`.
class StationProgram {
 public:
  explicit StationProgram(std::string_view config = "{}") { configure(config); }

  const Scratch& folder() const { return folder_; }
  Path data() const { return folder_ / "data"; }
  void configure(std::string_view config) const { folder_.write("redtag.json", config); }

  Arguments command(const Arguments& arguments) const;
  Finished run(const Arguments& arguments, std::string_view input = {}) const;
  // With --json. Fails the test unless the exit status is `status`.
  std::vector<Json> rows(const Arguments& arguments, std::string_view input = {},
                         int status = 0) const;
  Json row(const Arguments& arguments, std::string_view input = {}, int status = 0) const;
  std::uint64_t count(std::string_view status_field) const;

  // Starts `redtag run`, and returns once it serves its socket.
  Process& start();
  Finished stop(int signal_number);
  Process& agent() { return *agent_; }
  bool running() const { return agent_.has_value(); }

 private:
  Scratch folder_;
  std::optional<Process> agent_;
};

}  // namespace redtag::testing
