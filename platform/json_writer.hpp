#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace redtag {

// Appends `text`, which must be UTF-8, as a JSON string.
void append_json_string(std::string& out, std::string_view text);

// Appends compact JSON to a string. cJSON reads our JSON but does not write it, because it cuts a
// string at a NUL and passes invalid UTF-8 on, and replies carry scanned text.
//
// Each call adds one member, or one element when `key` is left empty. Keys are ours and are not
// escaped; for a key that comes from outside, call `foreign_key` and then add an element.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& object(std::string_view key = {}) { return open(key, '{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& array(std::string_view key = {}) { return open(key, '['); }
  JsonWriter& end_array() { return close(']'); }
  // Ends the outermost object and its line.
  void end_line();

  // Text for people: if it is not UTF-8, it is made printable.
  JsonWriter& text(std::string_view key, std::string_view value);
  JsonWriter& text_if_any(std::string_view key, std::string_view value);
  // Exact bytes: a string under `key` if they are text, otherwise base64 under `<key>_base64`.
  JsonWriter& bytes(std::string_view key, std::string_view value);
  JsonWriter& number(std::string_view key, std::uint64_t value);
  JsonWriter& real(std::string_view key, double value);
  JsonWriter& flag(std::string_view key, bool value);
  JsonWriter& null(std::string_view key) { return raw(key, "null"); }
  // `json` must be valid. Its line ends can only be spacing, and become spaces.
  JsonWriter& raw(std::string_view key, std::string_view json);
  // Members that another writer made, without their braces.
  JsonWriter& members(std::string_view json);
  JsonWriter& foreign_key(std::string_view key);

  template <typename Strings>
  JsonWriter& texts(std::string_view key, const Strings& values) {
    array(key);
    for (const auto& value : values) text({}, value);
    return end_array();
  }

 private:
  void begin(std::string_view key);
  JsonWriter& open(std::string_view key, char bracket);
  JsonWriter& close(char bracket);

  std::string& out_;
  bool needs_comma_ = false;
};

// The JSON object whose members `fill` adds.
template <typename Fill>
std::string json_object(Fill fill) {
  std::string json;
  JsonWriter writer(json);
  fill(writer.object());
  writer.end_object();
  return json;
}

}  // namespace redtag
