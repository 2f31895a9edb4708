#include "agent/protocol/export_file.hpp"
#include "hub/books/books.hpp"
#include "hub/sync/journal_files.hpp"

namespace redtag::hub {
namespace {

void export_up_to(Hub& hub, const StoredBlock& tip, const Path& folder, const Rows& rows) {
  BlockTables& blocks = hub.database.blocks;
  std::vector<std::uint64_t> ids;
  StoredBlock first = tip;
  for (std::optional<StoredBlock> block = tip; block; block = blocks.find(first.previous)) {
    first = std::move(*block);
    ids.push_back(first.id);
  }
  ExportManifest manifest{tip.station, {first.previous.hash, {}}};
  manifest.anchor.tally.sequence = first.previous.sequence;
  if (first.previous != Position{}) {
    manifest.anchor.tally.origin = first.origin;
    manifest.anchor.tally.journal = first.journal;
  }

  const Path path =
      folder / fmt::format("{}-{}-{}.redtag", tip.station == kHubName ? "_hub" : tip.station,
                           number_of(tip.end.sequence), tip.end.hash.hex().substr(0, 8));
  ReplacingFile out(path);
  out.file().write(export_frame(manifest));
  std::ranges::reverse(ids);
  for (const std::uint64_t id : ids) {
    with_block(hub.database, blocks.at(id),
               [&](const Block& block) { out.file().write(block.bytes()); });
  }
  out.file().write(export_frame(ExportTrailer{tip.end, tip.signed_batch}));
  out.commit();
  rows([&](JsonWriter& json) {
    json.text("station_id", tip.station).text("file", path.string());
    json.number("events", tip.end.sequence - first.previous.sequence);
  });
}

}  // namespace

void export_journals(Hub& hub, const Path& folder, std::string_view station, const Rows& rows) {
  if (!station.empty()) hub.database.stations.at(station);
  make_folder(folder);
  hub.database.read([&] {
    for (const StoredBlock& tip : hub.database.blocks.tips()) {
      if (station.empty() || tip.station == station) export_up_to(hub, tip, folder, rows);
    }
  });
}

}  // namespace redtag::hub
