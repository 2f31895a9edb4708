#include "platform/json.hpp"

#include <cjson/cJSON.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "platform/text.hpp"

namespace redtag {
namespace {

// cJSON would cut a string at \u0000, so the escape becomes the visible text \x00 instead.
std::string with_nul_visible(std::string_view text) {
  constexpr std::string_view kNul = "\\u0000";
  std::string visible;
  visible.reserve(text.size());
  for (std::size_t at = 0; (at = text.find('\\')) != std::string_view::npos;) {
    const bool nul = text.substr(at).starts_with(kNul);
    visible.append(text.substr(0, at)).append(nul ? R"(\\x00)" : text.substr(at, 2));
    text.remove_prefix(std::min(at + (nul ? kNul.size() : 2), text.size()));
  }
  visible += text;
  return visible;
}

// Within the outermost value, each follows a comma or an opening bracket.
std::size_t count_values(std::string_view text) {
  std::size_t count = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
    if (text[at] == '"') in_string = !in_string;
    if (!in_string && (text[at] == ',' || text[at] == '[' || text[at] == '{')) ++count;
  }
  return count;
}

}  // namespace

Json Json::parse(std::string_view text, Fault fault, std::size_t most_values) {
  if (text.size() > most_values && count_values(text) > most_values) {
    fail(fault, "more than {} values", with_commas(most_values));
  }
  if (!is_utf8(text) || text.find('\0') != std::string_view::npos) {
    fail(fault, "not UTF-8 text; save it as UTF-8");
  }
  const std::string source = with_nul_visible(text);
  const char* stop = source.c_str();
  Json json;
  json.document_.reset(cJSON_ParseWithOpts(source.c_str(), &stop, 1), cJSON_Delete);
  if (!json.document_) {
    fail(fault, "not valid JSON at line {}", 1 + std::count(source.c_str(), stop, '\n'));
  }
  json.node_ = json.document_.get();
  json.fault_ = fault;
  return json;
}

Json::operator bool() const { return node_ != nullptr && cJSON_IsNull(node_) == 0; }
bool Json::is_text() const { return cJSON_IsString(node_) != 0; }
bool Json::is_object() const { return cJSON_IsObject(node_) != 0; }

Json Json::child(const cJSON* node, std::string_view name) const {
  Json json;
  json.document_ = document_;
  json.node_ = node;
  json.path_ = path_.empty() ? std::string(name) : fmt::format("{}.{}", path_, name);
  json.fault_ = fault_;
  return json;
}

Json Json::operator[](std::string_view key) const {
  if (!*this) return child(nullptr, key);
  expect(is_object(), "an object");
  return child(cJSON_GetObjectItemCaseSensitive(node_, std::string(key).c_str()), key);
}

std::vector<Json> Json::elements() const {
  std::vector<Json> all;
  if (!*this) return all;
  expect(cJSON_IsArray(node_) != 0, "a list");
  for (const cJSON* node = node_->child; node != nullptr; node = node->next) {
    all.push_back(child(node, std::to_string(all.size())));
  }
  return all;
}

std::vector<Json> Json::members() const {
  std::vector<Json> all;
  if (!*this) return all;
  expect(is_object(), "an object");
  for (const cJSON* node = node_->child; node != nullptr; node = node->next) {
    all.push_back(child(node, node->string));
  }
  return all;
}

std::string_view Json::key() const {
  return node_ != nullptr && node_->string != nullptr ? node_->string : "";
}

std::string Json::text() const {
  expect(is_text(), "text");
  return node_->valuestring;
}

std::uint64_t Json::number(std::uint64_t least, std::uint64_t most) const {
  expect(cJSON_IsNumber(node_) != 0, "a whole number");
  const double value = node_->valuedouble;
  if (value != std::floor(value) || value < static_cast<double>(least) ||
      value > static_cast<double>(most)) {
    reject(most == kMaxExact ? fmt::format("must be a whole number, {} or more", least)
                             : fmt::format("must be a whole number from {} to {}", least, most));
  }
  return static_cast<std::uint64_t>(value);
}

double Json::real(double least, double most) const {
  expect(cJSON_IsNumber(node_) != 0, "a number");
  const double value = node_->valuedouble;
  if (value < least || value > most) reject(fmt::format("must be from {} to {}", least, most));
  return value;
}

std::vector<std::string> Json::texts() const {
  std::vector<std::string> all;
  for (const Json& element : elements()) all.push_back(element.text());
  return all;
}

std::string Json::bytes(std::string_view key) const {
  const Json encoded = (*this)[fmt::format("{}_base64", key)];
  if (!encoded) return (*this)[key].text();
  auto decoded = from_base64(encoded.text());
  if (!decoded) encoded.reject("must be base64");
  return std::move(*decoded);
}

std::string Json::text_or(std::string_view fallback) const {
  return *this ? text() : std::string(fallback);
}

std::uint64_t Json::number_or(std::uint64_t fallback, std::uint64_t least,
                              std::uint64_t most) const {
  return *this ? number(least, most) : fallback;
}

bool Json::flag_or(bool fallback) const {
  if (!*this) return fallback;
  expect(cJSON_IsBool(node_) != 0, "true or false");
  return cJSON_IsTrue(node_) != 0;
}

void Json::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const Json& member : members()) {
    if (std::ranges::find(keys, member.key()) == keys.end()) {
      member.reject(keys.size() == 0 ? "is not a known key"
                                     : fmt::format("is not a known key; the keys here are {}",
                                                   fmt::join(keys.begin(), keys.end(), ", ")));
    }
    if ((*this)[member.key()].node_ != member.node_) member.reject("is given twice");
  }
}

void Json::reject(std::string_view complaint) const {
  fail(fault_, "{} {}", path_.empty() ? "the top level" : shortened(path_, 200), complaint);
}

void Json::expect(bool right_type, std::string_view type) const {
  if (!right_type) reject(*this ? fmt::format("must be {}", type) : "is missing");
}

std::string Json::print() const {
  if (node_ == nullptr) return "null";
  const std::unique_ptr<char, void (*)(void*)> text(cJSON_PrintUnformatted(node_), cJSON_free);
  if (!text) throw std::bad_alloc();
  return text.get();
}

}  // namespace redtag
