#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "agent/rules/violation.hpp"

namespace simdjson::dom {
class element;
}

namespace redtag {

constexpr std::size_t kMaxNesting = 64;
// Keys and values together. Parsed, each takes 24 bytes, however short it was.
constexpr std::size_t kMaxValues = 50'000;

// A record parsed as strict JSON. Keep one and reuse it: its buffers are the cost.
class Document {
 public:
  Document();
  Document(Document&&) noexcept;
  Document& operator=(Document&&) noexcept;
  ~Document();

  // Returns why `bytes` are not JSON that can be judged, or nothing.
  std::optional<Violation> parse(std::string_view bytes);
  // Valid after a parse that succeeded, until the next parse.
  simdjson::dom::element root() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace redtag
