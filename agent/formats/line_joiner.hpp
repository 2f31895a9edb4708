#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "agent/formats/json_scanner.hpp"
#include "agent/formats/line_reader.hpp"
#include "agent/formats/splitter.hpp"

namespace redtag {

// Turns the lines of a JSON Lines stream into records: one each, except that the lines of a
// pretty-printed record or array are joined.
//
// Grammar alone cannot tell such a record from a truncated line with others after it, nor find the
// end of one that has a syntax error. So layout has a say: a line that looks like the inside of a
// record belongs to it. A line that merely fits the grammar is taken on trial, and is given back
// unless the next one belongs.
class LineJoiner {
 public:
  void add(const SourceLine& line, const RecordSink& sink);
  bool undecided() const;
  std::size_t bytes_kept() const { return kept_.size(); }
  // Gives out whatever is kept.
  void flush(const RecordSink& sink);

 private:
  enum class Fit { foreign, on_trial, belongs };

  void begin(const SourceLine& line, const RecordSink& sink);
  bool join(const SourceLine& line, const RecordSink& sink);
  Fit fit_of(std::string_view text, std::size_t indent) const;
  bool starts_another(std::string_view text, std::size_t indent) const;
  bool closes_by_layout(std::string_view text, std::size_t indent) const;
  void append(std::string_view raw);
  void give_whole(const RecordSink& sink);
  void give_up(const RecordSink& sink);
  bool expects_element() const { return last_byte_ == '[' || last_byte_ == ','; }

  // The lines kept, from the first bracket on. Empty between records.
  std::string kept_;
  JsonScanner scanner_;
  std::uint64_t first_line_ = 0;
  std::size_t indent_ = 0;
  bool lone_bracket_ = false;
  // Whether any line after the first belongs, and whether one of them is indented.
  bool has_body_ = false;
  bool indented_ = false;
  char last_byte_ = 0;
  // Where the line on trial starts in `kept_`, or 0.
  std::size_t trial_start_ = 0;
  std::uint64_t trial_line_ = 0;
  bool trial_is_nested_ = false;
};

}  // namespace redtag
