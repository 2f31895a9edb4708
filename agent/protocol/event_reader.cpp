#include "agent/protocol/event_reader.hpp"

#include <simdjson.h>

#include <forward_list>

#include "platform/error.hpp"

namespace redtag {
namespace event_reading {

// The members of one JSON object. An absent member reads as empty; a wrong type throws.
class Members {
 public:
  // Most keys that are asked for are absent, and simdjson walks the whole object for each.
  [[gnu::flatten]] explicit Members(simdjson::dom::object object) {
    members_.reserve(object.size());
    for (const auto member : object) members_.push_back(member);
  }

  template <typename T>
  std::optional<T> find(std::string_view key) const {
    for (const auto& [name, value] : members_) {
      if (name.size() == key.size() && name.front() == key.front() && name == key) return T(value);
    }
    return std::nullopt;
  }

  std::string_view text(std::string_view key) const {
    return find<std::string_view>(key).value_or("");
  }
  std::uint64_t number(std::string_view key) const { return find<std::uint64_t>(key).value_or(0); }
  bool flag(std::string_view key) const { return find<bool>(key).value_or(false); }

  template <typename AnyHash>
  AnyHash hash(std::string_view key) const {
    return text(key).empty() ? AnyHash{} : valid(key, AnyHash::parse(text(key)));
  }

  Time time(std::string_view key) const { return valid(key, parse_time(text(key))); }

  EntryState state() const { return valid("state", kEntryStateNames.find(text("state"))); }
  Signature signature() const { return {text("by"), text("reason")}; }

  template <typename Visit>
  void each(std::string_view key, Visit visit) const {
    if (const auto array = find<simdjson::dom::array>(key)) {
      for (const simdjson::dom::element element : *array) visit(element);
    }
  }

  std::vector<std::string> texts(std::string_view key) const {
    std::vector<std::string> all;
    each(key, [&](simdjson::dom::element text) { all.emplace_back(std::string_view(text)); });
    return all;
  }

  std::vector<Violation> violations() const {
    std::vector<Violation> all;
    each("errors", [&](simdjson::dom::object object) {
      const Members error(object);
      all.push_back({std::string(error.text("location")), std::string(error.text("code")),
                     std::string(error.text("cause")), std::string(error.text("message"))});
    });
    return all;
  }

  template <typename T>
  static T valid(std::string_view key, std::optional<T> value) {
    if (!value) fail(Fault::malformed, "an event has a wrong or missing \"{}\"", key);
    return std::move(*value);
  }

 private:
  std::vector<simdjson::dom::key_value_pair> members_;
};

// What a run of events repeats is parsed once.
template <typename T>
class Repeated {
 public:
  template <typename Parse>
  T of(std::string_view text, Parse parse) {
    if (!value_ || text != text_) {
      value_ = parse();
      text_ = text;
    }
    return *value_;
  }

 private:
  std::string text_;
  std::optional<T> value_;
};

}  // namespace event_reading

class EventReader::Parser {
  using Members = event_reading::Members;

 public:
  Event read(std::string_view line) {
    decoded_.clear();
    padded_.reserve(line.size() + simdjson::SIMDJSON_PADDING);
    padded_.assign(line);
    const simdjson::dom::element root = parser_.parse(padded_.data(), padded_.size(), false);
    const Members event(root);
    const Time at = at_.of(event.text("at"), [&] { return event.time("at"); });
    return {Sequence{event.number("seq")}, {at, !event.flag("at_untrusted")}, body(event)};
  }

 private:
  EventBody body(const Members& event) {
    const std::string_view kind = Members::valid("kind", event.find<std::string_view>("kind"));
    if (const auto outcome = kOutcomeNames.find(kind)) return scan(event, *outcome);
    if (const auto change = kChangeNames.find(kind)) return entry_change(event, *change);
    if (kind == "carried") {
      return Carried{scan(event, Outcome::quarantined),
                     {event.time("quarantined_at"), !event.flag("quarantined_at_untrusted")},
                     event.state(),
                     event.number("seen_count"),
                     event.number("failed_corrections"),
                     event.hash<CorrectionId>("correction")};
    }
    if (kind == "started") {
      return Started{event.text("journal"), event.text("parent"), event.text("reason")};
    }
    if (kind == "rules_changed") {
      return RulesChanged{event.hash<RulesHash>("rules"), bytes(event, "text", "text_base64"),
                          event.signature()};
    }
    if (kind == "policy_changed") {
      return PolicyChanged{Policy{}.with(Json::parse(padded_)), event.signature()};
    }
    if (kind == "halted") return Halted{event.text("halt_id"), event.signature()};
    if (kind == "resumed") {
      return Resumed{event.text("halt_id"), event.signature(), event.number("ignore_rate")};
    }
    if (kind == "command") {
      return CommandRun{event.number("number"), event.text("command"), event.text("result")};
    }
    if (kind == "salvaged") {
      return Salvaged{event.signature(),           event.text("damaged_file"),
                      event.number("lost_events"), event.number("open_entries"),
                      event.number("held"),        Sequence{event.number("held_after")},
                      event.number("last_command")};
    }
    return OtherEvent{kind};
  }

  Scan scan(const Members& event, Outcome outcome) {
    return {.outcome = outcome,
            .source = {event.text("file"), event.text("job"), event.hash<PageHash>("page")},
            .line = line(event),
            .rules = rules_.of(event.text("rules"), [&] { return event.hash<RulesHash>("rules"); }),
            .ledger_fields = ledger_fields(event),
            .key = event.hash<QuarantineKey>("quarantine_key"),
            .violations = event.violations(),
            .skipped_as = event.text("skipped_as"),
            .retry = event.flag("retry"),
            .held = Sequence{event.number("held")}};
  }

  EntryChange entry_change(const Members& event, Change kind) {
    EntryChange change{.change = kind,
                       .key = event.hash<QuarantineKey>("quarantine_key"),
                       .signature = event.signature(),
                       .rules = event.hash<RulesHash>("rules"),
                       .ledger_fields = ledger_fields(event),
                       .violations = event.violations()};
    if (kind == Change::closed) change.closed_as = event.state();
    event.each("records", [&](simdjson::dom::object record) {
      change.lines.push_back(line(Members(record)));
    });
    return change;
  }

  Line line(const Members& members) {
    Line line{.record = {.line = members.number("line"),
                         .payload = bytes(members, "payload", "payload_base64"),
                         .format = members.text("format")},
              .ledger_key = members.text("ledger_key"),
              .coerced = members.texts("coerced"),
              .duplicate = members.flag("duplicate")};
    Record& record = line.record;
    if (!record.format.empty()) {
      record.fields = bytes(members, "fields", "fields_base64");
      record.reading = bytes(members, "reading", "reading_base64");
    }
    if (record.payload.empty() && members.number("length") > 0) {
      record.oversize = {members.number("length"), members.hash<PayloadHash>("sha256")};
    }
    if (!line.coerced.empty()) {
      line.coerced_json = bytes(members, "coerced_json", "coerced_json_base64");
    }
    return line;
  }

  const LedgerFields* ledger_fields(const Members& event) {
    const auto object = event.find<simdjson::dom::object>("ledger_fields");
    if (!object) return nullptr;
    const Members fields(*object);
    ledger_fields_ = {fields.texts("key"), fields.texts("part_numbers"), fields.texts("ignored")};
    return &ledger_fields_;
  }

  std::string_view bytes(const Members& members, std::string_view key, std::string_view encoded) {
    if (const auto text = members.find<std::string_view>(key)) return *text;
    if (members.text(encoded).empty()) return {};
    return decoded_.emplace_front(Members::valid(encoded, from_base64(members.text(encoded))));
  }

  simdjson::dom::parser parser_;
  std::string padded_;
  std::forward_list<std::string> decoded_;
  LedgerFields ledger_fields_;
  event_reading::Repeated<Time> at_;
  event_reading::Repeated<RulesHash> rules_;
};

EventReader::EventReader() : parser_(std::make_unique<Parser>()) {}
EventReader::EventReader(EventReader&&) noexcept = default;
EventReader& EventReader::operator=(EventReader&&) noexcept = default;
EventReader::~EventReader() = default;

Event EventReader::read(std::string_view line) {
  try {
    return parser_->read(line);
  } catch (const simdjson::simdjson_error& error) {
    fail(Fault::malformed, "an event cannot be read: {}", error.what());
  }
}

}  // namespace redtag
