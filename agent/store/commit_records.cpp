#include "agent/store/commit_records.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace redtag {
namespace {

constexpr std::uint32_t kSmallestPage = 4096;
constexpr std::uint64_t kLargestFile = std::uint64_t{1} << (sizeof(void*) == 4 ? 30U : 41U);

// The start of each of the file's first two pages. LMDB has no call that gives the older one.
struct MetaPage {
  struct Tree {
    std::array<std::uint32_t, 2> flags;
    std::array<std::size_t, 5> sizes_and_root;
  };

  std::size_t page_number;
  std::array<std::uint32_t, 4> header_magic_and_version;
  std::array<std::size_t, 2> map;
  std::array<Tree, 2> trees;
  std::size_t last_page;
  std::size_t commit;

  std::uint32_t page_size() const { return trees[0].flags[0]; }
};

MetaPage meta_page_at(const File& file, std::size_t offset) {
  file.seek(offset);
  const std::string bytes = file.read(sizeof(MetaPage));
  MetaPage page{};
  std::memcpy(&page, bytes.data(), bytes.size());
  return page;
}

}  // namespace

CommitRecords::CommitRecords(const Path& data_file) {
  const File file = File::for_reading(data_file);
  MetaPage older = meta_page_at(file, 0);
  const std::uint32_t page_size = older.page_size();
  if (!std::has_single_bit(page_size) || page_size < kSmallestPage) return;
  MetaPage newer = meta_page_at(file, page_size);
  if (older.commit > newer.commit) std::swap(older, newer);
  newest = newer.commit;
  plausible = newer.page_size() == page_size && newer.last_page < kLargestFile / page_size;
  agree = plausible && (newer.commit == 0 || newer.commit == older.commit + 1) &&
          older.last_page <= newer.last_page;
}

}  // namespace redtag
