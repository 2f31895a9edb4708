#include "agent/terminal/options.hpp"

#include "platform/error.hpp"

namespace redtag {

File open_input(const std::string& name) {
  return name == "-" ? File::standard_input() : File::for_reading(name);
}

int for_each_file(Output& output, const std::vector<std::string>& names,
                  const std::function<bool(const std::string&)>& work) {
  int status = kExitDone;
  for (const std::string& name : names) {
    try {
      if (!work(name)) status = kExitFailed;
    } catch (const Error& failure) {
      if (names.size() == 1 || failure.fault() == Fault::usage) throw;
      const std::string_view problem = failure.what();
      output.warn(problem.starts_with(name) ? std::string(problem)
                                            : fmt::format("{}: {}", name, problem));
      status = kExitFailed;
    }
  }
  return status;
}

}  // namespace redtag
