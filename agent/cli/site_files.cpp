#include "agent/cli/commands.hpp"
#include "agent/lists/list_store.hpp"
#include "agent/pages/page_store.hpp"
#include "agent/terminal/options.hpp"

namespace redtag {

int run_lists_add(const Arguments& arguments) {
  // The configured rules may name this very list, and so not load until it is here.
  const ListStore lists(config_of(arguments, ConfigPart::data_folder).data);
  const std::string list =
      read_site_list(open_input(arguments.text("FILE")), arguments.text("column"));

  const std::string row = json_object([&](JsonWriter& json) {
    json.text("sha256", lists.add(list).hex()).number("values", SiteList(list).size());
  });
  Output(arguments.has("json")).rows(row + "\n", [](std::string_view line) {
    return Json::parse(line)["sha256"].text() + "\n";
  });
  return kExitDone;
}

void save_page(const Config& config, const Json& entry, const Path& destination) {
  const auto hash = entry["source_page_hash"].hash<PageHash>();
  if (hash.empty()) fail(Fault::not_found, "this record came with no page");
  const std::optional<File> image = PageStore(config.data).open(hash);
  if (!image) {
    fail(Fault::not_found,
         "this station has no image of page {}: it was given only the hash, or the hub has it now",
         hash.hex());
  }
  copy_checked(*image, hash.digest, destination);
}

}  // namespace redtag
