#include "hub/sync/page_intake.hpp"

#include "agent/transfer/part_receiver.hpp"
#include "hub/core/page_archive.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

// Comes before each receipt, on which a station may free its copy.
void note_kept(Hub& hub, const PageHash& page) {
  // The hub may have been killed between the image's move and its sync.
  sync_folder(hub.folder.pages());
  hub.database.write([&] { hub.database.files.add(page); });
}

}  // namespace

Receipt receive_page_part(Hub& hub, std::string_view station, const Part& part) {
  const PageArchive archive(hub.folder);
  const PageHash hash{part.file};
  // Each station has its own draft, so that one's damaged copy cannot spoil another's.
  const Path draft = hub.folder.incoming() / fmt::format("{}-{}", hash.hex(), station);
  Receipt receipt = receive_part(part, {draft, [&] { return archive.is_sound(hash); },
                                        [&](const Path& whole) { archive.adopt(hash, whole); }});
  if (receipt.whole) note_kept(hub, hash);
  if (!receipt.problem.empty()) {
    log(LogLevel::warning, "page.refused", fmt::format("{}: {}", station, receipt.problem));
  }
  return receipt;
}

Roll answer_roll(const Folder& folder, Roll roll) {
  const PageArchive archive(folder);
  std::erase_if(roll.pages, [&](const PageHash& page) { return archive.has(page); });
  return roll;
}

ImportedPages import_pages(Hub& hub, const PageCarrier& from, const PageCarrier& back,
                           const std::function<std::string(const Receipt&)>& sign) {
  const PageArchive archive(hub.folder);
  ImportedPages imported;
  for (const PageHash& page : from.images.all()) {
    try {
      if (!archive.is_sound(page)) archive.add(page, from.images.path_of(page));
      note_kept(hub, page);
      const Receipt receipt{
          .file = page.digest, .held = file_size(archive.path_of(page)), .whole = true};
      make_folder(back.receipts.path(), 0755);
      replace_file(back.receipts.path_of(page), sign(receipt) + '\n', kPublicFile);
      ++imported.taken;
    } catch (const Error& error) {
      imported.problems.emplace_back(error.what());
    }
  }
  return imported;
}

}  // namespace redtag::hub
