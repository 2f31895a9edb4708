#include "agent/formats/line_joiner.hpp"

#include <utility>

#include "agent/formats/framing.hpp"
#include "agent/formats/value_cutter.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

std::size_t indent_of(const SourceLine& line) {
  const std::size_t start = line.raw.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  return line.raw.find_first_not_of(" \t", start) - start;
}

// Such as `"part_number": ...`, in either kind of quotes.
bool looks_like_member(std::string_view text) {
  if (text.starts_with(',')) text = after_framing(text.substr(1));
  if (!text.starts_with('"') && !text.starts_with('\'')) return false;
  const std::size_t end = text.find(text.front(), 1);
  return end != std::string_view::npos && after_framing(text.substr(end + 1)).starts_with(':');
}

bool starts_with_closer(std::string_view text) {
  return text.starts_with('}') || text.starts_with(']');
}

[[noreturn]] void fail_too_large(std::uint64_t line) {
  fail(Fault::refused,
       "line {} starts pretty-printed JSON of more than 1 MiB, but JSON Lines has one record on "
       "each line; use --format json",
       line);
}

}  // namespace

void LineJoiner::add(const SourceLine& line, const RecordSink& sink) {
  // Giving up may start another record, from the line that was on trial.
  while (!kept_.empty()) {
    if (join(line, sink)) return;
    give_up(sink);
  }
  if (looks_like_object(line.record.payload)) {
    sink(line.record);
  } else if (!line.blank()) {
    begin(line, sink);
  }
}

bool LineJoiner::undecided() const {
  return !kept_.empty() && (!has_body_ || trial_start_ != 0 || scanner_.broken());
}

void LineJoiner::flush(const RecordSink& sink) {
  while (!kept_.empty()) give_up(sink);
}

void LineJoiner::begin(const SourceLine& line, const RecordSink& sink) {
  const std::string_view text = line.record.payload;
  const std::string_view raw = after_framing(line.raw);
  if (!raw.starts_with('{') && !raw.starts_with('[')) return sink(line.record);
  scanner_.reset();
  scanner_.scan(raw);
  last_byte_ = text.back();
  if (!scanner_.open() && !(scanner_.broken() && expects_element())) return sink(line.record);
  kept_ = raw;
  first_line_ = line.record.line;
  indent_ = indent_of(line);
  lone_bracket_ = text.find_first_not_of("[{ ") == std::string_view::npos;
  has_body_ = false;
  indented_ = false;
}

// Returns whether the line is dealt with.
bool LineJoiner::join(const SourceLine& line, const RecordSink& sink) {
  if (!has_body_ && kept_.size() + line.raw.size() > kMaxRecordBytes) return false;
  if (line.raw.empty()) {
    if (has_body_ && !looks_like_object(line.record.payload)) fail_too_large(first_line_);
    return false;
  }
  if (line.blank()) {
    append(line.raw);
    return true;
  }
  const std::string_view text = line.record.payload;
  const std::size_t indent = indent_of(line);
  if (starts_another(text, indent)) return false;

  const std::size_t taken = scanner_.scan(line.raw);
  const std::string_view rest = unframed(line.raw.substr(taken));
  if (scanner_.complete() && (rest.empty() || rest == "{" || rest == "[")) {
    append(line.raw.substr(0, taken));
    give_whole(sink);
    if (!rest.empty())
      begin({{.line = line.record.line, .payload = rest}, line.raw.substr(taken)}, sink);
    return true;
  }

  const Fit fit = fit_of(text, indent);
  if (fit == Fit::foreign || (fit == Fit::on_trial && trial_start_ != 0)) return false;
  trial_start_ = fit == Fit::on_trial ? kept_.size() : 0;
  trial_line_ = line.record.line;
  trial_is_nested_ = indented_ && indent > indent_;
  has_body_ = has_body_ || fit == Fit::belongs;
  indented_ = indented_ || (fit == Fit::belongs && indent > indent_);
  last_byte_ = text.back();
  append(line.raw);
  if (scanner_.complete() || (scanner_.broken() && closes_by_layout(text, indent))) give_up(sink);
  return true;
}

bool LineJoiner::starts_another(std::string_view text, std::size_t indent) const {
  if (!text.starts_with('{') || indent > indent_) return false;
  return !expects_element() || (indented_ && kept_.front() == '{');
}

// The scanner has already seen the line.
LineJoiner::Fit LineJoiner::fit_of(std::string_view text, std::size_t indent) const {
  const bool parses = !scanner_.broken();
  if (looks_like_object(text)) {
    return parses || (has_body_ && expects_element()) ? Fit::on_trial : Fit::foreign;
  }
  const bool is_element =
      (text == "{" && has_body_) || (text.starts_with('{') && text.ends_with("},"));
  const bool after_whole_record = !has_body_ && last_byte_ == '}';
  if (after_whole_record && !parses && !is_element) return Fit::foreign;
  const bool opens_array = lone_bracket_ && kept_.front() == '[';
  if (looks_like_member(text) || (indent > indent_ && (has_body_ || lone_bracket_)) ||
      (is_element && (parses || has_body_ || opens_array)) ||
      (has_body_ && (parses || starts_with_closer(text)))) {
    return Fit::belongs;
  }
  return parses ? Fit::on_trial : Fit::foreign;
}

bool LineJoiner::closes_by_layout(std::string_view text, std::size_t indent) const {
  const char closer = kept_.front() == '{' ? '}' : ']';
  return indented_ && indent <= indent_ && starts_with_closer(text) &&
         text.find(closer) != std::string_view::npos && !text.ends_with('{');
}

void LineJoiner::append(std::string_view raw) {
  if (kept_.size() + raw.size() > kMaxRecordBytes) fail_too_large(first_line_);
  kept_.append(raw);
}

void LineJoiner::give_whole(const RecordSink& sink) {
  if (kept_.front() == '[') {
    ValueCutter(ValueCutter::Arrays::hold_records, first_line_).feed(kept_, sink);
  } else {
    sink({.line = first_line_, .payload = kept_});
  }
  clear_and_shrink(kept_);
  trial_start_ = 0;
}

// What is kept is one broken record, less the line on trial, which starts afresh.
void LineJoiner::give_up(const RecordSink& sink) {
  const std::string kept = std::exchange(kept_, {});
  const std::size_t trial_start = std::exchange(trial_start_, 0);
  const std::size_t end = trial_start == 0 || trial_is_nested_ ? kept.size() : trial_start;
  sink({.line = first_line_, .payload = unframed(std::string_view(kept).substr(0, end))});
  const std::string_view rest = std::string_view(kept).substr(end);
  const SourceLine trial{{.line = trial_line_, .payload = unframed(rest)}, rest};
  if (!trial.blank()) begin(trial, sink);
}

}  // namespace redtag
