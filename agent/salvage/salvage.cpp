#include "agent/salvage/salvage.hpp"

#include <unistd.h>

#include <cerrno>

#include "agent/salvage/rebuild.hpp"
#include "agent/station/damage.hpp"

namespace redtag {
namespace {

// A second name needs no room, and reads nothing from a failing disk.
void keep_damaged_file(const Path& file, const Path& kept) {
  if (link(file.c_str(), kept.c_str()) != 0 && errno != EEXIST) {
    fail_system("cannot keep the damaged file as " + kept.native(), errno);
  }
  sync_folder(kept.parent_path());
}

}  // namespace

std::string salvage_store(const Config& config, const Clock& clock, std::string_view by,
                          const SalvageProgress& progress) {
  const Path path = config.data / Store::kDataFile;
  const DamagedFile file(path);
  Remains remains(config.data);
  const std::optional<Anchor>& end = remains.end();
  Catalogue catalogue(config.data, remains.start().position(),
                      end ? std::optional(end->position()) : std::nullopt);
  const Digest digest = file.search(
      [&](const Block& block, std::uint64_t offset) {
        if (!remains.end_is_certain() || block.last() <= end->tally.sequence)
          catalogue.add(block, offset);
      },
      [&](std::uint64_t done, std::uint64_t total) { progress("bytes searched", done, total); });
  catalogue.choose();

  std::optional<Rebuild> rebuild;
  do {
    rebuild.emplace(config, clock, remains);
  } while (!rebuild->replay(file, catalogue, progress));
  const std::string hash = file.exists() ? to_hex({digest.data(), digest.size()}) : "";
  rebuild->continue_history(by, hash);

  const Path folder = config.data / "damaged";
  const Path kept = folder / fmt::format("{}.mdb", hash.substr(0, 16));
  const Path report_file = folder / (rebuild->journal() + ".json");
  std::string report = json_object([&](JsonWriter& json) {
                         json.flag("salvaged", true).text("report", report_file.native());
                         if (file.exists())
                           json.text("kept", kept.native()).text("kept_sha256", hash);
                         rebuild->report(json);
                       }) +
                       "\n";
  make_folder(folder, 0770);
  if (file.exists()) keep_damaged_file(path, kept);
  replace_file(report_file, report);
  rebuild->put_in_place();
  forget_damage(config.data);
  return report;
}

}  // namespace redtag
