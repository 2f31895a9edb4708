#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "platform/clock.hpp"
#include "platform/files.hpp"

namespace redtag {

// Turns one JSON row into whole lines for people. It must pass all foreign text through
// `printable`.
using View = std::function<std::string(std::string_view row)>;

// Standard output, as JSON Lines for programs or as text for people. Nothing is buffered.
class Output {
 public:
  explicit Output(bool json);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  bool json() const { return json_; }
  // `rows` is whole lines.
  void rows(std::string_view rows, const View& view);
  std::uint64_t rows_printed() const { return rows_printed_; }
  // A line for people only.
  void say(std::string_view line);
  // A line on standard error, whoever reads.
  void warn(std::string_view line);
  void bytes(std::string_view bytes);
  // A record's exact bytes. Only a terminal, which would obey them, gets them escaped.
  void evidence(std::string_view payload);

  // Shown only on a terminal, and only once the job has proved long. `total` is 0 if not known.
  void progress(std::string_view what, std::uint64_t done, std::uint64_t total);

 private:
  void clear_progress();

  bool json_;
  File out_ = File::standard_output();
  std::uint64_t rows_printed_ = 0;
  Milliseconds next_progress_;
  bool progress_shown_ = false;
};

}  // namespace redtag
