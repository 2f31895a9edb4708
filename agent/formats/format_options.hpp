#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/rule_set.hpp"
#include "platform/json.hpp"

namespace redtag {

// What is left of a header or a printed label when case, spacing and punctuation are ignored.
std::string label_key(std::string_view label);

// Where a printed form keeps its fields.
struct CardTemplate {
  struct Field {
    std::string name;
    // Each as its label_key.
    std::vector<std::string> labels;
    // Taken only when the rule set names it.
    bool if_in_rules = false;
    // Its value may go on in the lines below.
    bool wraps = false;
  };

  // Throws Fault::usage, naming the key.
  static CardTemplate parse(std::string_view text);
  // config/templates/work-card.json, built in.
  static CardTemplate work_card();

  std::vector<Field> fields;
};

// How fields are extracted from CSV and OCR output.
struct FormatOptions {
  // Says which fields there are, and their types.
  RuleSet rules = RuleSet::basic();
  // Of a file with no byte-order mark, as iconv names it.
  std::string encoding = "UTF-8";
  // By the label_key of a header: the field that its column holds, or that it holds none.
  std::map<std::string, std::string> columns{};
  std::set<std::string> ignored_columns{};
  CardTemplate card = CardTemplate::work_card();
};

// Reads the configuration's `formats` object, which may be absent, and leaves `rules` for the
// caller to set. `read` gives the content of a file that the configuration names.
FormatOptions read_format_options(const Json& settings,
                                  const std::function<std::string(const std::string&)>& read);

}  // namespace redtag
