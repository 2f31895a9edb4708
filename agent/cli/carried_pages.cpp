#include "agent/cli/commands.hpp"
#include "agent/pages/page_store.hpp"
#include "agent/transfer/page_carrier.hpp"

namespace redtag {
namespace {

// Goes on after a page that fails. Returns how many did.
std::uint64_t each_page(Output& output, const std::vector<PageHash>& pages,
                        const std::function<void(const PageHash&)>& work) {
  std::uint64_t failed = 0;
  std::uint64_t done = 0;
  for (const PageHash& page : pages) {
    try {
      work(page);
    } catch (const Error& error) {
      if (error.fault() == Fault::full) throw;
      output.warn(fmt::format("page {}: {}", page.hex(), error.what()));
      ++failed;
    }
    output.progress("page images", ++done, pages.size());
  }
  return failed;
}

}  // namespace

bool export_pages(Console& console, const Path& exports, std::string_view station) {
  const PageStore store(console.client.config().data);
  const PageCarrier carrier(exports, station);
  std::vector<PageHash> pages;
  for (const StoredPage& page : store.waiting(SIZE_MAX)) pages.push_back(page.hash);
  if (pages.empty()) return true;

  make_folder(carrier.images.path());
  const std::uint64_t failed = each_page(console.output, pages, [&](const PageHash& page) {
    const std::optional<File> image = store.open(page);
    if (!image) fail(Fault::not_found, "its file is missing");
    copy_checked(*image, page.digest, carrier.images.path_of(page));
  });
  console.output.say(fmt::format("Copied {} to {}.", counted(pages.size() - failed, "page image"),
                                 printable(carrier.images.path().native())));
  return failed == 0;
}

bool ack_pages(Console& console, const Path& exports) {
  const PageCarrier carrier(exports, console.client.ask("status")["station_id"].text());
  const std::vector<PageHash> pages = carrier.receipts.all();
  if (pages.empty()) return true;

  const std::uint64_t failed = each_page(console.output, pages, [&](const PageHash& page) {
    const std::string receipt = read_file(carrier.receipts.path_of(page), kMaxAckFileBytes);
    console.client.ask("ack",
                       json_object([&](JsonWriter& json) { json.text("ack", trimmed(receipt)); }));
    std::error_code read_only;
    std::filesystem::remove(carrier.receipts.path_of(page), read_only);
    std::filesystem::remove(carrier.images.path_of(page), read_only);
  });
  console.output.say(
      fmt::format("The hub has acked {}.", counted(pages.size() - failed, "page image")));
  return failed == 0;
}

}  // namespace redtag
