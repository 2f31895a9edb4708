#include "agent/formats/json_file.hpp"

#include <string>

#include "agent/formats/framing.hpp"
#include "agent/formats/json_lines.hpp"
#include "agent/formats/json_scanner.hpp"
#include "agent/formats/payload_buffer.hpp"
#include "agent/formats/value_cutter.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

class WholeFile final : public Splitter {
 public:
  void feed(std::string_view chunk, const RecordSink& /*sink*/) override {
    for (; !chunk.empty() && !payload_.started(); chunk.remove_prefix(1)) {
      payload_.add(chunk.substr(0, 1));
      if (!payload_.started()) lines_.pass(chunk.substr(0, 1));
    }
    payload_.add(chunk);
  }

  void finish(const RecordSink& sink) override { sink(payload_.finish(lines_.line())); }

 private:
  PayloadBuffer payload_;
  LineCounter lines_;
};

// Finds whether the input is nothing but objects and arrays that parse.
class GrammarSurvey {
 public:
  void feed(std::string_view chunk) {
    while (!chunk.empty() && !broken_) {
      if (in_value_) {
        chunk.remove_prefix(scanner_.scan(chunk));
        broken_ = scanner_.broken();
        in_value_ = scanner_.open();
      } else if (take_framing(chunk.front())) {
        chunk.remove_prefix(1);
      } else {
        broken_ = mark_bytes_ != 0 || (chunk.front() != '{' && chunk.front() != '[');
        in_value_ = true;
        scanner_.reset();
      }
    }
  }

  bool parses() const { return !broken_ && !in_value_ && mark_bytes_ == 0; }

 private:
  bool take_framing(char byte) {
    if (byte != kByteOrderMark[mark_bytes_]) return mark_bytes_ == 0 && is_blank(byte);
    mark_bytes_ = (mark_bytes_ + 1) % kByteOrderMark.size();
    return true;
  }

  JsonScanner scanner_;
  std::size_t mark_bytes_ = 0;
  bool in_value_ = false;
  bool broken_ = false;
};

// Finds whether the input, read as JSON Lines, is several records and not the fragments of one.
class LinesSurvey {
 public:
  void feed(std::string_view chunk) {
    attempt([&](const RecordSink& sink) { splitter_.feed(chunk, sink); });
  }

  bool finds_records() {
    attempt([&](const RecordSink& sink) { splitter_.finish(sink); });
    return !refused_ && objects_ > 0 && (begun_ > 1 || one_liner_);
  }

 private:
  template <typename Step>
  void attempt(Step step) {
    if (refused_) return;
    try {
      step([this](const Record& record) { count(record.payload); });
    } catch (const Error&) {
      refused_ = true;
    }
  }

  void count(std::string_view payload) {
    if (payload.starts_with('{')) ++begun_;
    if (!looks_like_object(payload)) return;
    ++objects_;
    one_liner_ = one_liner_ || payload.find_first_of("\r\n") == std::string_view::npos;
  }

  JsonLinesSplitter splitter_;
  std::uint64_t begun_ = 0;
  std::uint64_t objects_ = 0;
  bool one_liner_ = false;
  bool refused_ = false;
};

class JsonFile final : public Splitter {
 public:
  bool surveying() const override { return !chosen_; }

  void feed(std::string_view chunk, const RecordSink& sink) override {
    if (chosen_) return chosen_->feed(chunk, sink);
    note_opening(chunk);
    grammar_.feed(chunk);
    if (!opens_array_of_records()) lines_.feed(chunk);
  }

  void finish(const RecordSink& sink) override {
    if (chosen_) return chosen_->finish(sink);
    chosen_ = choose();
    lines_ = {};
  }

 private:
  void note_opening(std::string_view chunk) {
    constexpr std::size_t kEnough = 3;
    for (; !chunk.empty() && opening_.size() < kEnough; chunk.remove_prefix(1)) {
      if (!is_blank(chunk.front())) opening_ += chunk.front();
      if (opening_ == kByteOrderMark) opening_.clear();
    }
    refuse_utf16(opening_);
  }

  bool opens_array_of_records() const { return opening_.starts_with("[{"); }

  std::unique_ptr<Splitter> choose() {
    using Arrays = ValueCutter::Arrays;
    if (grammar_.parses()) {
      return std::make_unique<ValueCutter>(opening_.starts_with('[') ? Arrays::hold_records
                                                                     : Arrays::are_records);
    }
    if (!opens_array_of_records() && lines_.finds_records()) {
      return std::make_unique<JsonLinesSplitter>();
    }
    return std::make_unique<WholeFile>();
  }

  // The first few bytes that are not framing.
  std::string opening_;
  GrammarSurvey grammar_;
  LinesSurvey lines_;
  std::unique_ptr<Splitter> chosen_;
};

}  // namespace

std::unique_ptr<Splitter> make_json_file_splitter() { return std::make_unique<JsonFile>(); }

}  // namespace redtag
