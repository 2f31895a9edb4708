#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "platform/text.hpp"

// Prometheus's text format.
namespace redtag {

constexpr std::string_view kMetricsContentType = "text/plain; version=0.0.4; charset=utf-8";

// name="value", whatever the value holds.
inline std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : printable(shortened(value, 200))) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

// Every name gets the prefix "redtag_".
class Exposition {
 public:
  // The name's ending says whether it is a counter.
  void family(std::string_view name, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP redtag_{0} {1}\n# TYPE redtag_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
  }

  void sample(std::string_view labels, double value) {
    text_ += fmt::format("redtag_{}{{{}}} {}\n", name_, labels, value);
  }

  void single(std::string_view name, std::string_view help, double value) {
    family(name, help);
    text_ += fmt::format("redtag_{} {}\n", name, value);
  }

  std::string take() { return std::move(text_); }

 private:
  std::string_view name_;
  std::string text_;
};

}  // namespace redtag
