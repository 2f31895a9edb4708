#pragma once

#include <exception>
#include <memory>
#include <string>

#include "agent/formats/splitter.hpp"
#include "agent/station/record_batch.hpp"
#include "platform/files.hpp"

namespace redtag {

// The records of a file or a pipe, a batch at a time.
class RecordReader {
 public:
  RecordReader(File input, Format format, const FormatOptions& options);

  // Replaces the batch with the next records, and returns false once there are none. It waits for
  // the first record but never for company. Input that cannot be read or cut throws, naming the
  // file, after the records before it have been given out.
  bool fill(RecordBatch& batch);

  std::uint64_t bytes_read() const { return bytes_read_; }
  // 0 if not known.
  std::uint64_t size() const { return size_; }

 private:
  void survey();
  void read_into(RecordBatch& batch);
  bool readable_within(int milliseconds) const;

  File input_;
  std::string name_;
  std::unique_ptr<Splitter> splitter_;
  std::string chunk_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t size_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace redtag
