#include "agent/formats/card_reader.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "agent/formats/typed_text.hpp"
#include "platform/json_writer.hpp"

namespace redtag {
namespace {

using WordSpan = std::span<const Word>;

struct LabelMatch {
  const CardTemplate::Field* field;
  std::size_t words;
  // What follows the colon in the label's last word, as in "Chapter:27".
  std::string_view joined_value;
  bool has_colon;
};

struct CardValue {
  const CardTemplate::Field* field;
  Box label;
  Words words;
};

Box box_around(WordSpan words) {
  Box box = words.front().box;
  for (const Word& word : words) {
    box = {std::min(box.left, word.box.left), std::min(box.top, word.box.top),
           std::max(box.right, word.box.right), std::max(box.bottom, word.box.bottom)};
  }
  return box;
}

// The words' letters must spell the label, however the engine spaced and punctuated them.
std::optional<LabelMatch> match_label(WordSpan words, std::string_view label,
                                      const CardTemplate::Field& field) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view text = words[index].text;
    const std::size_t colon = text.find(':');
    const std::string key = label_key(text.substr(0, colon));
    if (!label.starts_with(key) || (key.empty() && index == 0)) break;
    label.remove_prefix(key.size());
    if (colon != std::string_view::npos) {
      if (!label.empty()) break;
      return LabelMatch{&field, index + 1, text.substr(colon + 1), true};
    }
    if (!label.empty()) continue;
    const bool lone_colon = index + 1 < words.size() && words[index + 1].text == ":";
    return LabelMatch{&field, index + (lone_colon ? 2 : 1), {}, lone_colon};
  }
  return std::nullopt;
}

// A colon is often misread, so a label that starts its line needs none; but "Part Number" is not
// the label of "Part Number Off: ...".
std::optional<LabelMatch> longest_label(WordSpan words, bool starts_line,
                                        const CardTemplate& card) {
  std::optional<LabelMatch> best;
  for (const CardTemplate::Field& field : card.fields) {
    for (const std::string& label : field.labels) {
      const auto match = match_label(words, label, field);
      if (match && (!best || match->words > best->words)) best = match;
    }
  }
  if (!best || best->has_colon) return best;
  const bool goes_on = best->words < words.size() && words[best->words].text.ends_with(':');
  return starts_line && !goes_on ? best : std::nullopt;
}

// Adds a value for each label in the line, and returns whether there was one. A label counts at the
// start of a line or after another field's value, never in the middle of other text.
bool read_labelled(WordSpan line, const CardTemplate& card, std::vector<CardValue>& values) {
  // Specks and table rules are read as punctuation.
  while (!line.empty() && label_key(line.front().text).empty()) line = line.subspan(1);
  bool labelled = false;
  while (!line.empty()) {
    const auto label = longest_label(line, !labelled, card);
    if (!label) {
      if (!labelled) break;
      values.back().words.push_back(line.front());
      line = line.subspan(1);
      continue;
    }
    labelled = true;
    values.push_back({label->field, box_around(line.first(label->words)), {}});
    if (!label->joined_value.empty()) {
      const Word& word = line[label->words - 1];
      values.back().words.push_back({std::string(label->joined_value), word.box, word.confidence});
    }
    line = line.subspan(label->words);
  }
  return labelled;
}

bool continues_below(const CardValue& value, const Words& line) {
  if (!value.field->wraps || line.front().text.ends_with(':')) return false;
  const std::uint64_t above = (value.words.empty() ? value.label : value.words.back().box).bottom;
  const Box box = box_around(line);
  return box.bottom > above && box.top <= above + 2 * (box.bottom - box.top);
}

// When labels and values stand in two columns, the engine may read one column after the other.
void take_line_beside(CardValue& value, std::vector<const Words*>& loose_lines) {
  const Words* nearest = nullptr;
  for (const Words* line : loose_lines) {
    const Box box = line->front().box;
    const std::uint64_t middle = (box.top + box.bottom) / 2;
    const bool beside =
        box.left >= value.label.right && middle >= value.label.top && middle <= value.label.bottom;
    if (beside && (nearest == nullptr || box.left < nearest->front().box.left)) nearest = line;
  }
  if (nearest == nullptr) return;
  value.words = *nearest;
  std::erase(loose_lines, nearest);
}

std::vector<CardValue> find_values(const std::vector<Words>& lines, const CardTemplate& card) {
  std::vector<CardValue> values;
  std::vector<const Words*> loose_lines;
  bool after_value = false;
  for (const Words& line : lines) {
    if (read_labelled(line, card, values)) {
      after_value = true;
    } else if (after_value && continues_below(values.back(), line)) {
      values.back().words.insert(values.back().words.end(), line.begin(), line.end());
    } else {
      after_value = false;
      loose_lines.push_back(&line);
    }
  }
  std::set<const CardTemplate::Field*> searched;
  for (CardValue& value : values) {
    if (value.words.empty() && searched.insert(value.field).second) {
      take_line_beside(value, loose_lines);
    }
  }
  return values;
}

std::string text_of_words(const Words& words) {
  std::string text;
  for (const Word& word : words) text.append(text.empty() ? "" : " ").append(word.text);
  return text;
}

// A field is as doubtful as its most doubtful word.
double confidence_of_words(const Words& words) {
  return std::ranges::min_element(words, {}, &Word::confidence)->confidence;
}

void write_reading(JsonWriter& json, const CardValue& value) {
  const Box box = box_around(value.words);
  json.foreign_key(value.field->name).object().real("confidence", confidence_of_words(value.words));
  json.array("box").number({}, box.left).number({}, box.top);
  json.number({}, box.right - box.left).number({}, box.bottom - box.top).end_array().end_object();
}

}  // namespace

CardReading read_card(const std::vector<Words>& lines, const FormatOptions& options) {
  CardReading card;
  std::string confidences;
  JsonWriter fields(card.fields);
  JsonWriter reading(card.reading);
  JsonWriter confidence(confidences);
  fields.object();
  reading.object();
  std::set<std::string_view> seen;
  for (const CardValue& value : find_values(lines, options.card)) {
    const std::string& name = value.field->name;
    const auto type = options.rules.type_of(name);
    if (!type && value.field->if_in_rules) continue;
    // A label found twice gives a repeated key, which the rules quarantine.
    write_typed(fields, name, type.value_or(FieldType{}), text_of_words(value.words));
    if (value.words.empty() || !seen.insert(name).second) continue;
    write_reading(reading, value);
    confidence.foreign_key(name).real({}, confidence_of_words(value.words));
  }
  const std::string_view confidence_field = options.rules.confidence_field();
  if (!confidence_field.empty() && !seen.empty()) {
    fields.foreign_key(confidence_field).object().members(confidences).end_object();
  }
  fields.end_object();
  reading.end_object();
  return card;
}

}  // namespace redtag
