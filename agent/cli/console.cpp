#include "agent/cli/commands.hpp"

namespace redtag {

Config config_of(const Arguments& arguments, ConfigPart part) {
  // An unset shell variable must not quietly send records to the default store.
  for (const std::string_view name : {"config", "data"}) {
    if (arguments.has(name) && arguments.text(name).empty())
      fail(Fault::usage, "--{} is empty", name);
  }
  return load_config(arguments.text("config"), arguments.text("data"), part);
}

void Console::print(std::string_view operation, std::string_view arguments_json, const View& view) {
  client.perform(operation, arguments_json, [&](const Page& page) {
    output.rows(page.output, view);
    if (!page.next.empty()) output.progress(operation, page.done, page.total);
  });
}

bool Console::has_store_or_warns() {
  if (client.has_store()) return true;
  output.warn(fmt::format("redtag: there is no store in {} yet", client.config().data.native()));
  return false;
}

void Console::pass(JsonWriter& json, std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (arguments.has(name)) json.text(lower_case(name), arguments.text(name));
  }
}

void Console::sign(JsonWriter& json) const { pass(json.text("by", arguments.by()), {"reason"}); }

}  // namespace redtag
