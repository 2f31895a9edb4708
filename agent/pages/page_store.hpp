#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agent/protocol/ids.hpp"
#include "platform/hash_folder.hpp"

namespace redtag {

struct StoredPage {
  PageHash hash;
  std::uint64_t bytes = 0;
};

// Page images by hash. One waits in <data>/pages/waiting until the hub has acked it, and then lies
// in <data>/pages/acked until nothing needs it. The folders are all the state that there is. Only
// the holder of the store's lock changes them.
class PageStore {
 public:
  explicit PageStore(const Path& data);

  // When it returns, the image is on the disk. Throws Fault::refused if it has another hash.
  void keep(const PageHash& hash, const Path& image) const;
  // Nothing if the station does not have the image.
  std::optional<File> open(const PageHash& hash) const;

  // The first `limit` of those that the hub has not acked, in order of hash, after `after`.
  std::vector<StoredPage> waiting(std::size_t limit, const PageHash& after = {}) const;
  std::uint64_t count_waiting() const;
  // Only on the hub's signed word that it has the whole image. A repeat does nothing.
  void mark_acked(const PageHash& hash) const;
  // The hub has lost it. Does nothing if it has been freed.
  void mark_waiting(const PageHash& hash) const;

  // In order of hash.
  std::vector<PageHash> acked() const;
  // Does nothing to an image that still waits.
  void free_acked(const PageHash& hash) const;

 private:
  HashFolder<PageHash> waiting_;
  HashFolder<PageHash> acked_;
};

// A copy of an image in the data folder, where the agent can read it, for the length of a `submit`.
class OfferedPage {
 public:
  OfferedPage(const Path& data, const Path& image);
  OfferedPage(const OfferedPage&) = delete;
  OfferedPage& operator=(const OfferedPage&) = delete;
  ~OfferedPage();

  // Where the offer with this file name lies. Throws Fault::usage if no offer has such a name.
  static Path named(const Path& data, std::string_view name);

  const Path& path() const { return path_; }
  const PageHash& hash() const { return hash_; }

 private:
  Path path_;
  File file_;
  PageHash hash_;
};

}  // namespace redtag
