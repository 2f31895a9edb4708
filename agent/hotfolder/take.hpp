#pragma once

#include <memory>
#include <optional>

#include "agent/hotfolder/arrivals.hpp"
#include "agent/hotfolder/shelves.hpp"
#include "agent/hotfolder/snapshot_reader.hpp"
#include "agent/station/record_batch.hpp"

namespace redtag::hotfolder {

// One attempt to take what is new in one file. It may be dropped at any point where its submission
// is not queued: the bookmark in the store is all that the next attempt needs.
class Take {
 public:
  enum class State {
    reading,
    // Once the submission is committed, the file can be shelved.
    complete,
    // The file may be unfinished, or changed while it was read.
    wants_more,
  };

  Take(const HotFolderConfig& folder, const Shelves& shelves, Arrival arrival, Transaction& store,
       std::shared_ptr<const FormatOptions> options);
  Take(const Take&) = delete;
  Take& operator=(const Take&) = delete;

  // Fills the submission, which must be empty, until it is full or the uptime is `deadline`.
  void read(Milliseconds deadline);
  Submission& submission() { return submission_; }
  // Call after each commit that advanced the submission.
  void committed();

  State state() const { return state_; }
  const Bookmark& bookmark() const { return bookmark_; }

 private:
  void step();
  void open();
  void hash_image();
  void begin_records();
  void read_records();
  void offer(const Record& record);
  void start_afresh();
  void end(const std::string& reason);
  void mark(Transaction& store, const Submission& draft);

  const HotFolderConfig& folder_;
  const Shelves& shelves_;
  Arrival arrival_;
  std::shared_ptr<const FormatOptions> options_;
  std::string path_;
  State state_ = State::reading;
  SnapshotReader::Trust trust_{};

  File file_;
  File image_;
  Sha256 image_hash_;
  PageHash page_;
  std::optional<SnapshotReader> reader_;
  // How far the reader has come through what was taken before, and whether it found other records.
  Place passed_;
  bool caught_up_ = false;
  bool is_another_file_ = false;

  // As committed, and as the commit under way would leave it.
  Bookmark bookmark_;
  Bookmark draft_;
  RecordBatch batch_;
  Submission submission_;
};

}  // namespace redtag::hotfolder
