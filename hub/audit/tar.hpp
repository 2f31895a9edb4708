#pragma once

#include "hub/audit/audit.hpp"

// Just enough of ustar for a bundle: regular files with short names, and the hash of all so far.
namespace redtag::hub {

class TarWriter {
 public:
  explicit TarWriter(const ByteSink& sink) : sink_(sink) {}

  // `produce` runs twice, since a member's size comes before its bytes.
  void add(std::string_view name, const std::function<void(const ByteSink&)>& produce);
  void add_text(std::string_view name, std::string_view bytes);
  // Adds a last member, made from the SHA-256 of all before it, and ends the archive.
  void finish(std::string_view name, const std::function<std::string(const Digest&)>& last);

 private:
  void write(std::string_view bytes);

  const ByteSink& sink_;
  Sha256 hash_;
};

// Takes only what TarWriter writes, byte for byte. Anything else is Fault::malformed.
class TarReader {
 public:
  TarReader(const Path& path, std::string_view last_name);

  // Passes the rest of the member, and returns the name of the next; empty at the end.
  std::string next();
  bool at_member_end() const { return left_ == 0 && buffer_.empty(); }
  std::string read(std::size_t size);
  std::string read_line();
  std::string read_rest(std::size_t limit);
  Digest hash_rest();
  // Of all before the last member, once that is reached.
  const Digest& digest() const { return digest_; }

 private:
  std::string take(std::size_t size);
  void fill();

  File file_;
  std::string last_name_;
  Sha256 hash_;
  Digest digest_{};
  bool in_last_ = false;
  std::string buffer_;
  std::uint64_t left_ = 0;
  std::size_t padding_ = 0;
};

}  // namespace redtag::hub
