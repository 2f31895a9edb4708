#include "hub/audit/tar.hpp"

#include <charconv>
#include <numeric>

namespace redtag::hub {
namespace {

constexpr std::size_t kTarBlock = 512;
constexpr std::size_t kTarChunk = 4096;
constexpr std::size_t kMaxTarLine = std::size_t{64} * 1024;
constexpr std::size_t kTarSizeAt = 124;
constexpr std::size_t kTarSizeDigits = 11;

std::size_t tar_padding(std::uint64_t size) { return (kTarBlock - size % kTarBlock) % kTarBlock; }

std::string tar_header(std::string_view name, std::uint64_t size) {
  if (size >> (3 * kTarSizeDigits) != 0) {
    fail(Fault::refused, "{} would pass 8 GiB; choose a shorter period", name);
  }
  std::string header(kTarBlock, '\0');
  const auto put = [&](std::size_t at, std::string_view text) {
    header.replace(at, text.size(), text);
  };
  put(0, name);
  put(100, "0000644");
  for (const std::size_t owner : {108U, 116U}) put(owner, "0000000");
  put(kTarSizeAt, fmt::format("{:011o}", size));
  put(136, "00000000000");
  // The checksum counts as spaces while it is summed. The type follows it.
  put(148, "        0");
  put(257, "ustar");
  put(263, "00");
  const auto add = [](unsigned sum, unsigned char byte) { return sum + byte; };
  put(148, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0U, add)) + '\0');
  return header;
}

[[noreturn]] void fail_tar() {
  fail(Fault::malformed, "it is not a bundle as the hub wrote it: changed, repacked or cut short");
}

}  // namespace

void TarWriter::add(std::string_view name, const std::function<void(const ByteSink&)>& produce) {
  std::uint64_t size = 0;
  produce([&](std::string_view bytes) { size += bytes.size(); });
  write(tar_header(name, size));
  produce([&](std::string_view bytes) { write(bytes); });
  write(std::string(tar_padding(size), '\0'));
}

void TarWriter::add_text(std::string_view name, std::string_view bytes) {
  add(name, [&](const ByteSink& sink) { sink(bytes); });
}

void TarWriter::finish(std::string_view name,
                       const std::function<std::string(const Digest&)>& last) {
  add_text(name, last(std::exchange(hash_, {}).finish()));
  write(std::string(2 * kTarBlock, '\0'));
}

void TarWriter::write(std::string_view bytes) {
  hash_.add(bytes);
  sink_(bytes);
}

TarReader::TarReader(const Path& path, std::string_view last_name)
    : file_(File::for_reading(path)), last_name_(last_name) {}

std::string TarReader::next() {
  hash_rest();
  if (take(padding_) != std::string(padding_, '\0')) fail_tar();
  if (in_last_) {
    if (file_.read(2 * kTarBlock + 1) != std::string(2 * kTarBlock, '\0')) fail_tar();
    return {};
  }
  const std::string header = file_.read(kTarBlock);
  if (header.size() < kTarBlock) fail_tar();
  std::string name = header.substr(0, std::min<std::size_t>(header.find('\0'), 99));
  std::from_chars(&header[kTarSizeAt], &header[kTarSizeAt + kTarSizeDigits], left_, 8);
  if (name.empty() || header != tar_header(name, left_)) fail_tar();
  padding_ = tar_padding(left_);
  in_last_ = name == last_name_;
  if (in_last_) digest_ = std::exchange(hash_, {}).finish();
  hash_.add(header);
  return name;
}

std::string TarReader::read(std::size_t size) {
  while (buffer_.size() < size) fill();
  std::string bytes = buffer_.substr(0, size);
  buffer_.erase(0, size);
  return bytes;
}

std::string TarReader::read_line() {
  while (buffer_.find('\n') == std::string::npos && buffer_.size() < kMaxTarLine) fill();
  if (buffer_.find('\n') == std::string::npos) fail_tar();
  return read(buffer_.find('\n') + 1);
}

std::string TarReader::read_rest(std::size_t limit) {
  if (left_ > limit) fail_tar();
  return read(buffer_.size() + static_cast<std::size_t>(left_));
}

Digest TarReader::hash_rest() {
  Sha256 hash;
  for (; !at_member_end(); hash.add(std::exchange(buffer_, {}))) {
    if (left_ > 0) fill();
  }
  return hash.finish();
}

std::string TarReader::take(std::size_t size) {
  std::string bytes = file_.read(size);
  if (bytes.size() < size) fail_tar();
  hash_.add(bytes);
  return bytes;
}

void TarReader::fill() {
  if (left_ == 0) fail_tar();
  const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(left_, kTarChunk));
  buffer_ += take(size);
  left_ -= size;
}

}  // namespace redtag::hub
