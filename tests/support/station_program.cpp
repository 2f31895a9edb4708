#include "tests/support/station_program.hpp"

#include <gtest/gtest.h>

namespace redtag::testing {

std::vector<Json> rows_of(std::string_view json_lines) {
  std::vector<Json> rows;
  while (!json_lines.empty()) rows.push_back(Json::parse(take_line(json_lines)));
  return rows;
}

std::vector<Json> json_rows(const std::function<Finished(const Arguments&)>& program,
                            Arguments arguments, int status) {
  arguments.emplace_back("--json");
  const Finished finished = program(arguments);
  EXPECT_EQ(finished.status, status)
      << arguments.front() << ": " << finished.err << shortened(finished.out, 500);
  return rows_of(finished.out);
}

Arguments StationProgram::command(const Arguments& arguments) const {
  Arguments all = redtag_command({"--config", folder_ / "redtag.json", "--data", data()});
  all.insert(all.end(), arguments.begin(), arguments.end());
  return all;
}

Finished StationProgram::run(const Arguments& arguments, std::string_view input) const {
  return testing::run(command(arguments), input);
}

std::vector<Json> StationProgram::rows(const Arguments& arguments, std::string_view input,
                                       int status) const {
  return json_rows([&](const Arguments& all) { return run(all, input); }, arguments, status);
}

Json StationProgram::row(const Arguments& arguments, std::string_view input, int status) const {
  const std::vector<Json> all = rows(arguments, input, status);
  EXPECT_EQ(all.size(), 1U) << arguments.front();
  return all.empty() ? Json() : all.front();
}

std::uint64_t StationProgram::count(std::string_view status_field) const {
  return row({"status"})[status_field].number();
}

Process& StationProgram::start() {
  Process& agent = agent_.emplace(command({"run"}));
  const auto serving = [&] { return agent.err().find("agent.started") != std::string::npos; };
  EXPECT_TRUE(eventually([&] { return serving() || !agent.running(); }) && serving())
      << agent.err();
  return agent;
}

Finished StationProgram::stop(int signal_number) {
  Finished finished = agent_->stop(signal_number);
  agent_.reset();
  return finished;
}

}  // namespace redtag::testing
