#include "hub/sync/page_intake.hpp"

#include "agent/transfer/part_receiver.hpp"
#include "hub/core/page_archive.hpp"
#include "platform/log.hpp"

namespace redtag::hub {

Receipt receive_page_part(const Folder& folder, std::string_view station, const Part& part) {
  const PageArchive archive(folder);
  const PageHash hash{part.file};
  // Each station has its own draft, so that one's damaged copy cannot spoil another's.
  const Path draft = folder.incoming() / fmt::format("{}-{}", hash.hex(), station);
  Receipt receipt = receive_part(part, {draft, [&] { return archive.is_sound(hash); },
                                        [&](const Path& whole) { archive.adopt(hash, whole); }});
  if (!receipt.problem.empty()) {
    log(LogLevel::warning, "page.refused", fmt::format("{}: {}", station, receipt.problem));
  }
  return receipt;
}

Roll answer_roll(const Folder& folder, Roll roll) {
  const PageArchive archive(folder);
  std::erase_if(roll.pages, [&](const PageHash& page) { return archive.find(page).has_value(); });
  return roll;
}

ImportedPages import_pages(const Folder& folder, const PageCarrier& from, const PageCarrier& back,
                           const std::function<std::string(const Receipt&)>& sign) {
  const PageArchive archive(folder);
  ImportedPages imported;
  for (const PageHash& page : pages_in(from.images)) {
    try {
      if (!archive.is_sound(page)) archive.add(page, from.images / page.hex());
      const Receipt receipt{
          .file = page.digest, .held = file_size(*archive.find(page)), .whole = true};
      make_folder(back.receipts, 0755);
      replace_file(back.receipts / page.hex(), sign(receipt) + '\n', kPublicFile);
      ++imported.taken;
    } catch (const Error& error) {
      imported.problems.emplace_back(error.what());
    }
  }
  return imported;
}

}  // namespace redtag::hub
