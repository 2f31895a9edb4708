#include "hub/cli/office.hpp"

#include <cstdlib>

#include "agent/formats/splitter.hpp"
#include "hub/commands/rollout.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kPrintedPageBytes = std::size_t{64} * 1024;

}  // namespace

Path hub_folder(const Arguments& arguments) {
  if (!arguments.text("dir").empty()) return arguments.text("dir");
  const char* named = std::getenv("REDTAG_HUB_DIR");
  if (named == nullptr || *named == '\0') fail(Fault::usage, "name the hub's folder with --dir");
  return named;
}

Office::Office(const Arguments& given)
    : arguments(given),
      by(given.by()),
      reason(given.text("reason")),
      wait(given.number("wait")),
      output(given.has("json")),
      hub(hub_folder(given), system_clock()) {}

void Office::print(const View& view, const std::function<void(const Rows&)>& report) {
  std::string page;
  report([&](const Fill& fill) {
    JsonWriter json(page);
    fill(json.object());
    json.end_line();
    if (page.size() >= kPrintedPageBytes) output.rows(std::exchange(page, {}), view);
  });
  output.rows(page, view);
}

void Office::tell(const Fill& row, std::string_view sentence) {
  output.rows(json_object(row) + '\n',
              [&](std::string_view) { return printable(sentence) + '\n'; });
}

RuleSet rules_in(const Hub& hub, const Path& file) {
  std::string text = read_file(file, kMaxRuleSetBytes);
  return in_context(file.string(), [&] { return compile_with_lists(hub, std::move(text)); });
}

CorrectionText correction_in(const std::string& name) {
  return {open_input(name).read(kMaxRecordBytes + 1), format_of_file(name), FormatOptions{}};
}

}  // namespace redtag::hub
