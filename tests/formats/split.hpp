#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/formats/splitter.hpp"

namespace redtag::testing {

// A record that owns its bytes.
struct Cut {
  std::uint64_t line = 0;
  std::string payload;
  std::string format;
  std::string fields;
  std::string reading;
  std::optional<Oversize> oversize;

  bool operator==(const Cut&) const = default;
};

using Cuts = std::vector<Cut>;
using Texts = std::vector<std::string>;

inline RecordSink collect_into(Cuts& cuts) {
  return [&cuts](const Record& record) {
    cuts.push_back({record.line, std::string(record.payload), std::string(record.format),
                    std::string(record.fields), std::string(record.reading), record.oversize});
  };
}

inline void feed(Splitter& splitter, std::string_view input, std::size_t chunk_size,
                 const RecordSink& sink) {
  for (bool again = true; again;) {
    again = splitter.surveying();
    for (std::size_t start = 0; start < input.size(); start += chunk_size) {
      // A copy, so that a sanitiser notices a view that outlives its chunk.
      splitter.feed(std::string(input.substr(start, chunk_size)), sink);
    }
    splitter.finish(sink);
  }
}

inline Cuts split_with(Splitter& splitter, std::string_view input, std::size_t chunk_size) {
  Cuts cuts;
  feed(splitter, input, chunk_size, collect_into(cuts));
  return cuts;
}

inline Cuts split(Format format, std::string_view input, std::size_t chunk_size = 65536) {
  return split_with(*make_splitter(format), input, chunk_size);
}

// Each record as "<line>:<payload>".
inline Texts numbered(const Cuts& cuts) {
  Texts texts;
  for (const Cut& cut : cuts) texts.push_back(std::to_string(cut.line) + ":" + cut.payload);
  return texts;
}

inline Oversize oversize_of(std::string_view payload) {
  return {payload.size(), {sha256({payload})}};
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t index = 0; index < count; ++index) all += text;
  return all;
}

}  // namespace redtag::testing
