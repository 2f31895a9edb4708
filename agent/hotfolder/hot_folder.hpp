#pragma once

#include <list>
#include <optional>

#include "agent/hotfolder/take.hpp"
#include "agent/intake/commit_queue.hpp"

namespace redtag {

// Takes the files of one folder in short rounds: read some, commit them together, shelve them.
class HotFolder {
 public:
  HotFolder(EventLoop& loop, Station& station, CommitQueue& commits, HotFolderConfig config);
  HotFolder(const HotFolder&) = delete;
  HotFolder& operator=(const HotFolder&) = delete;

  const HotFolderConfig& config() const { return config_; }
  // It must not be destroyed meanwhile.
  bool committing() const { return committing_ > 0; }
  void report(JsonWriter& json) const;

 private:
  void renew_watches();
  void read_changes();
  void schedule(Milliseconds delay, void (HotFolder::*work)());
  void begin_round();
  void read_files(Desk& desk, Milliseconds now);
  void commit(hotfolder::Take& take);
  void end_round();
  void count(const hotfolder::Shelves::Result& result);
  void complain(const std::string& problem);

  HotFolderConfig config_;
  Station& station_;
  CommitQueue& commits_;
  hotfolder::Arrivals arrivals_;
  hotfolder::Shelves shelves_;
  std::optional<FolderWatch> watch_;
  std::optional<ReadWatch> changes_;
  Timer timer_;
  // Between rounds, with nothing to do yet.
  bool idle_ = false;
  // Whether a bookmark may be left from a move that did not finish.
  bool unsure_ = true;

  // Between rounds, only one that is still reading.
  std::list<hotfolder::Take> takes_;
  std::size_t committing_ = 0;
  std::optional<std::string> commit_failure_;

  std::uint64_t done_ = 0;
  std::uint64_t refused_ = 0;
  std::string problem_;
  Milliseconds problem_until_{};
};

// All the configured folders, and their part of `status`.
class HotFolders {
 public:
  HotFolders(EventLoop& loop, Station& station, CommitQueue& commits);

  // After a reload. A folder whose settings are the same carries on undisturbed.
  void refresh();

 private:
  EventLoop& loop_;
  Station& station_;
  CommitQueue& commits_;
  Timer retry_;
  std::list<HotFolder> folders_;
};

}  // namespace redtag
