#include "agent/formats/format_options.hpp"

#include "agent/formats/decoder.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace embedded {
std::string_view work_card();
}

namespace {

CardTemplate::Field read_card_field(const Json& json, std::set<std::string>& labels_used) {
  json.allow_only({"labels", "if_in_rules", "wraps"});
  CardTemplate::Field field{
      std::string(json.key()), {}, json["if_in_rules"].flag_or(), json["wraps"].flag_or()};
  for (const Json& label : json["labels"].elements()) {
    field.labels.push_back(label_key(label.text()));
    if (field.labels.back().empty()) label.reject("needs a letter or a digit");
    if (!labels_used.insert(field.labels.back()).second) label.reject("is given twice");
  }
  if (field.labels.empty()) json["labels"].reject("must list at least one label");
  return field;
}

void read_columns(const Json& settings, FormatOptions& options) {
  for (const Json& column : settings["columns"].members()) {
    if (!options.columns.emplace(label_key(column.key()), column.text()).second) {
      column.reject("is given twice; case, spacing and punctuation do not count");
    }
  }
  for (const Json& column : settings["ignore_columns"].elements()) {
    const std::string key = label_key(column.text());
    if (options.columns.contains(key)) column.reject("is also mapped to a field");
    options.ignored_columns.insert(key);
  }
}

}  // namespace

std::string label_key(std::string_view label) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string key;
  for (const char byte : label) {
    if (byte >= 'A' && byte <= 'Z') {
      key += static_cast<char>(byte - 'A' + 'a');
    } else if ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9')) {
      key += byte;
    } else if (static_cast<unsigned char>(byte) >= 0x80) {
      key += byte;
      if (key.ends_with(kNoBreakSpace)) key.resize(key.size() - kNoBreakSpace.size());
    }
  }
  return key;
}

CardTemplate CardTemplate::parse(std::string_view text) {
  constexpr std::size_t kMaxTemplateValues = 10'000;
  const Json json = Json::parse(text, Fault::usage, kMaxTemplateValues);
  json.allow_only({"fields"});
  CardTemplate card;
  std::set<std::string> labels_used;
  for (const Json& field : json["fields"].members()) {
    card.fields.push_back(read_card_field(field, labels_used));
  }
  if (card.fields.empty()) json["fields"].reject("must name at least one field");
  return card;
}

CardTemplate CardTemplate::work_card() { return parse(embedded::work_card()); }

FormatOptions read_format_options(const Json& settings,
                                  const std::function<std::string(const std::string&)>& read) {
  settings.allow_only({"encoding", "columns", "ignore_columns", "template"});
  FormatOptions options;
  options.encoding = settings["encoding"].text_or(options.encoding);
  if (!Decoder::can_read(options.encoding)) {
    settings["encoding"].reject(
        "must be an encoding that iconv knows and that extends ASCII, such as WINDOWS-1252, or "
        "UTF-16LE or UTF-16BE");
  }
  read_columns(settings, options);
  if (const Json name = settings["template"]) {
    const std::string text = read(name.text());
    options.card = in_context(name.text(), [&] { return CardTemplate::parse(text); });
  }
  return options;
}

}  // namespace redtag
