#pragma once

#include <memory>

#include "agent/formats/splitter.hpp"
#include "platform/files.hpp"

namespace redtag::hotfolder {

// The records in the first `size` bytes of a file whose writer may not have finished. Unlike
// RecordReader it never works for long, and it does not take the end of the file on trust.
class SnapshotReader {
 public:
  enum class Trust {
    // The file is all there.
    finished,
    // It has been still, and may be cut short.
    settled,
    // A writer has it open.
    open,
  };
  enum class Progress { reading, ended, cut_short };

  // It borrows `file` and `options`.
  SnapshotReader(const File& file, std::uint64_t size, Format format, const FormatOptions& options,
                 Trust trust);

  // Reads one chunk. What may be half a record never reaches the sink.
  Progress step(const RecordSink& sink);

 private:
  Progress finish(const RecordSink& sink);

  const File& file_;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
  bool is_table_;
  Trust trust_;
  bool ends_a_line_ = false;
  std::unique_ptr<Splitter> splitter_;
};

}  // namespace redtag::hotfolder
