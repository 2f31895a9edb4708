#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/record.hpp"

namespace redtag {

// Gathers one record from pieces and drops the framing around it. Of a record over
// kMaxRecordBytes it keeps only the length and the hash.
class PayloadBuffer {
 public:
  void add(std::string_view bytes);
  // Call once, after the last piece. The record borrows from this buffer.
  Record finish(std::uint64_t line);
  void clear();

  // Whether anything but framing has been added.
  bool started() const;

 private:
  struct BlankRun {
    char blank;
    std::uint64_t length;
  };

  std::string_view skip_framing(std::string_view bytes);
  void overflow(std::string_view bytes);
  void hash(std::string_view bytes);
  void hash_blanks();

  std::string held_;
  // Blanks past the limit: payload if more follows them, and framing if not.
  std::vector<BlankRun> blanks_;
  std::optional<Sha256> hash_;
  std::uint64_t hashed_ = 0;
};

}  // namespace redtag
