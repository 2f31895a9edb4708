#pragma once

#include "agent/formats/line_joiner.hpp"
#include "agent/formats/line_reader.hpp"
#include "agent/formats/splitter.hpp"

namespace redtag {

class JsonLinesSplitter final : public Splitter {
 public:
  void feed(std::string_view chunk, const RecordSink& sink) override {
    reader_.feed(chunk, joining(sink));
  }

  bool undecided() const override { return reader_.undecided() || joiner_.undecided(); }

  std::size_t bytes_kept() const { return reader_.bytes_kept() + joiner_.bytes_kept(); }

  void decide(const RecordSink& sink) override {
    reader_.decide(joining(sink));
    if (joiner_.undecided()) joiner_.flush(sink);
  }

  void finish(const RecordSink& sink) override {
    reader_.finish(joining(sink));
    joiner_.flush(sink);
  }

 private:
  LineReader::LineSink joining(const RecordSink& sink) {
    return [this, &sink](const SourceLine& line) { joiner_.add(line, sink); };
  }

  LineReader reader_;
  LineJoiner joiner_;
};

}  // namespace redtag
