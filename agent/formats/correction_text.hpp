#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "agent/formats/splitter.hpp"

namespace redtag {

// The records of a person's correction, which is small enough to hold whole.
class CorrectionText {
 public:
  // Throws Fault::refused for no record, over 1,000 of them, or over 1 MiB.
  CorrectionText(std::string_view text, Format format, const FormatOptions& options);
  CorrectionText(const CorrectionText&) = delete;
  CorrectionText& operator=(const CorrectionText&) = delete;

  const std::vector<Record>& records() const { return records_; }

 private:
  // What the records borrow.
  std::deque<std::string> texts_;
  std::vector<Record> records_;
};

}  // namespace redtag
