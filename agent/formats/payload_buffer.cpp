#include "agent/formats/payload_buffer.hpp"

#include <algorithm>

#include "agent/formats/framing.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr std::size_t kMaxBlankRuns = std::size_t{1} << 16U;

}  // namespace

void PayloadBuffer::add(std::string_view bytes) {
  bytes = skip_framing(bytes);
  const std::size_t room = std::min(bytes.size(), kMaxRecordBytes - held_.size());
  held_.append(bytes.substr(0, room));
  if (room < bytes.size()) overflow(bytes.substr(room));
}

Record PayloadBuffer::finish(std::uint64_t line) {
  if (!hash_) return {.line = line, .payload = unframed(held_)};
  return {.line = line, .oversize = Oversize{hashed_, {hash_->finish()}}};
}

void PayloadBuffer::clear() {
  held_.clear();
  blanks_.clear();
  hash_.reset();
  hashed_ = 0;
}

bool PayloadBuffer::started() const { return !kByteOrderMark.starts_with(held_); }

// A byte at a time, because a byte-order mark may arrive in pieces.
std::string_view PayloadBuffer::skip_framing(std::string_view bytes) {
  while (!bytes.empty() && !started()) {
    held_ += bytes.front();
    bytes.remove_prefix(1);
    if (after_framing(held_).empty()) held_.clear();
  }
  return bytes;
}

void PayloadBuffer::overflow(std::string_view bytes) {
  const std::size_t solid = bytes.find_last_not_of(kBlanks) + 1;
  if (solid > 0) {
    if (!hash_) {
      hash_.emplace();
      hash(held_);
    }
    hash_blanks();
    hash(bytes.substr(0, solid));
  }
  for (const char blank : bytes.substr(solid)) {
    if (blanks_.empty() || blanks_.back().blank != blank) blanks_.push_back({blank, 0});
    ++blanks_.back().length;
    if (blanks_.size() > kMaxBlankRuns) {
      fail(Fault::refused, "a record runs on into more than 1 MiB of mixed blank space");
    }
  }
}

void PayloadBuffer::hash(std::string_view bytes) {
  if (hash_) hash_->add(bytes);
  hashed_ += bytes.size();
}

void PayloadBuffer::hash_blanks() {
  constexpr std::uint64_t kStep = 4096;
  for (const BlankRun& run : blanks_) {
    for (std::uint64_t done = 0; done < run.length; done += kStep) {
      hash(std::string(static_cast<std::size_t>(std::min(kStep, run.length - done)), run.blank));
    }
  }
  blanks_.clear();
}

}  // namespace redtag
