#include "agent/intake/record_reader.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <utility>

#include "platform/error.hpp"

namespace redtag {
namespace {

// How long lines that may be the start of a pretty-printed record wait for the rest.
constexpr int kDoubtMilliseconds = 500;

}  // namespace

RecordReader::RecordReader(File input, Format format, const FormatOptions& options)
    : input_(std::move(input)),
      name_(input_.name()),
      splitter_(make_splitter(format, options)),
      chunk_(Splitter::kLargestChunk, '\0'),
      size_(input_.is_regular() ? input_.size() : 0) {
  // A writer can then fill a whole batch during a commit. It fails harmlessly on anything else.
  fcntl(input_.descriptor(), F_SETPIPE_SZ, static_cast<int>(RecordBatch::kFullBytes));
}

// A pipe cannot be read twice, so it is copied on the way.
void RecordReader::survey() {
  const bool rereadable = input_.is_regular() && lseek(input_.descriptor(), 0, SEEK_CUR) == 0;
  File copy = rereadable ? File() : File::scratch(std::filesystem::temp_directory_path());
  const RecordSink none = [](const Record&) {};
  size_ = 0;
  for (std::size_t size = 0; (size = input_.read_some(chunk_)) > 0; size_ += size) {
    splitter_->feed({chunk_.data(), size}, none);
    if (copy) copy.write({chunk_.data(), size});
  }
  splitter_->finish(none);
  if (copy) input_ = std::move(copy);
  input_.seek(0);
}

bool RecordReader::readable_within(int milliseconds) const {
  pollfd input{input_.descriptor(), POLLIN, 0};
  return poll(&input, 1, milliseconds) != 0;
}

void RecordReader::read_into(RecordBatch& batch) {
  const RecordSink keep = [&](const Record& record) { batch.add(record); };
  while (splitter_->surveying()) survey();
  while (!ended_ && !batch.full() && (batch.empty() || readable_within(0))) {
    if (splitter_->undecided() && !readable_within(kDoubtMilliseconds)) {
      splitter_->decide(keep);
      if (!batch.empty()) return;
    }
    const std::size_t size = input_.read_some({chunk_.data(), splitter_->chunk_bytes()});
    bytes_read_ += size;
    ended_ = size == 0;
    ended_ ? splitter_->finish(keep) : splitter_->feed({chunk_.data(), size}, keep);
  }
}

bool RecordReader::fill(RecordBatch& batch) {
  batch.clear();
  try {
    in_context(name_, [&] { read_into(batch); });
  } catch (const Error&) {
    failure_ = std::current_exception();
    ended_ = true;
  }
  if (batch.empty() && failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return !batch.empty();
}

}  // namespace redtag
