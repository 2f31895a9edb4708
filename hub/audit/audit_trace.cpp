#include "hub/audit/audit_trace.hpp"

#include "hub/books/books.hpp"

namespace redtag::hub {
namespace {

// What an audit needs of an event, whatever its kind. It borrows from the event.
struct Told {
  Told(const StoredBlock& block, const Event& read, std::string_view json);
  Told(const Told&) = delete;
  Told& operator=(const Told&) = delete;

  void read_other(std::string_view json);

  const StoredBlock& stored;
  const Event& event;
  const Scan* scan = nullptr;
  std::span<const Line> lines;
  const LedgerFields* fields;
  // The lines are valid, so each has a line id.
  bool files = false;
  QuarantineKey key;
  // The line that an amendment changes.
  LineId amended;

  // For the kinds that are neither a scan nor a change to an entry.
  Json other;
  std::string other_record;
  LedgerFields other_fields;
  Line other_line;
};

Told::Told(const StoredBlock& block, const Event& read, std::string_view json)
    : stored(block), event(read), fields(&ledger_fields_of(read)) {
  if (const QuarantineKey* named = entry_key_of(event)) key = *named;
  const auto* carried = event.as<Carried>();
  scan = carried != nullptr ? &carried->scan : event.as<Scan>();
  if (scan != nullptr) {
    lines = {&scan->line, 1};
    files = scan->outcome == Outcome::accepted || scan->outcome == Outcome::duplicate;
  } else if (const auto* change = event.as<EntryChange>()) {
    lines = change->lines;
    files = change->change == Change::redriven;
  } else {
    read_other(json);
  }
}

void Told::read_other(std::string_view json) {
  try {
    other = Json::parse(json);
  } catch (const Error&) {
    // An event too odd for this parser loses its details, and must not stop every audit.
    return;
  }
  if (stored.station != kHubName) return;
  key = QuarantineKey::parse(other["quarantine_key"].text_or()).value_or(QuarantineKey{});
  amended = LineId::parse(other["line_id"].text_or()).value_or(LineId{});
  const Json named = other["ledger_fields"];
  if (!named) return;
  other_fields = {named["key"].texts(), named["part_numbers"].texts(), named["ignored"].texts()};
  other_record = other.bytes("record");
  other_line.record.payload = other_record;
  fields = &other_fields;
  lines = {&other_line, 1};
  files = true;
}

// The members that have no column of their own. Bulky ones are left to the bundle.
std::string details_in(const Json& event) {
  constexpr std::array kElsewhere{"seq",
                                  "kind",
                                  "at",
                                  "at_untrusted",
                                  "by",
                                  "reason",
                                  "rules",
                                  "quarantine_key",
                                  "line_id",
                                  "record",
                                  "record_base64",
                                  "ledger_fields",
                                  "text",
                                  "text_base64",
                                  "certificate",
                                  "public_key"};
  std::string details;
  for (const Json& member : event.members()) {
    if (std::ranges::count(kElsewhere, member.key()) > 0) continue;
    details += fmt::format("{}{} {}", details.empty() ? "" : ", ", member.key(),
                           shortened(member.is_text() ? member.text() : member.print(), 200));
  }
  return details;
}

AuditStep step_of(const Told& told) {
  const Event& event = told.event;
  AuditStep step{told.stored.station, event.sequence, event.at, told.stored.received_at,
                 std::string(kind_of(event))};
  step.key = told.key;
  step.line = told.amended;
  std::span<const Violation> violations;
  if (const Scan* scan = told.scan) {
    step.file = scan->source.file;
    step.line_in_file = scan->line.record.line;
    step.job = scan->source.job;
    step.page = scan->source.page;
    step.rules = scan->rules;
    step.details = scan->skipped_as;
    if (scan->held != Sequence{})
      step.details += fmt::format("held at event {}", number_of(scan->held));
    violations = scan->violations;
  } else if (const auto* change = event.as<EntryChange>()) {
    step.by = change->signature.by;
    step.reason = change->signature.reason;
    step.rules = change->rules;
    if (change->change == Change::closed) step.details = kEntryStateNames.of(change->closed_as);
    violations = change->violations;
    if (told.files && !violations.empty()) step.details = "override: accepted as written";
  } else {
    const auto text = [&](std::string_view key) {
      return told.other[key].is_text() ? told.other[key].text() : "";
    };
    step.by = text("by");
    step.reason = text("reason");
    step.rules = RulesHash::parse(text("rules")).value_or(RulesHash{});
    step.details = details_in(told.other);
  }
  for (const Violation& violation : violations) step.errors.push_back(violation.message);
  return step;
}

class Tracer {
 public:
  Tracer(Database& database, const AuditScope& scope, Ledger* ledger, Worksheet& sheet)
      : database_(database), test_(scope), ledger_(ledger), sheet_(sheet) {}

  void run() {
    each_event([&](const Told& told) { mark(told); });
    any_amended_ = sheet_.follow_links();
    each_event([&](const Told& told) {
      if (is_wanted(told)) add(told);
    });
  }

 private:
  void each_event(const std::function<void(const Told&)>& visit) {
    database_.blocks.each([&](const StoredBlock& stored) {
      if (stored.folded == 0) return;
      with_block(database_, stored, [&](const Block& block) {
        const std::string events = block.unpack();
        for (std::string_view rest = events; !rest.empty();) {
          const std::string_view json = take_line(rest);
          const Event event = reader_.read(json);
          visit(Told(stored, event, json));
        }
      });
    });
  }

  bool in_scope(const Told& told) {
    const auto in_period = [&](const Moment& at) {
      return test_.in_period(at.trusted ? at.time : told.stored.received_at);
    };
    const auto* carried = told.event.as<Carried>();
    if (!in_period(told.event.at) && (carried == nullptr || !in_period(carried->quarantined_at))) {
      return false;
    }
    return !test_.names_records() || std::ranges::any_of(told.lines, [&](const Line& line) {
      return test_.names(line, *told.fields);
    });
  }

  Thread thread_of(const Line& line, const Told& told) {
    identity_.compute(line.json(), *told.fields);
    return {identity_.id().digest};
  }

  // The entry or the amended line that the event is about, if any.
  static Thread subject_of(const Told& told) {
    return {told.key.empty() ? told.amended.digest : told.key.digest};
  }

  void mark(const Told& told) {
    const Thread subject = subject_of(told);
    if (!told.amended.empty()) sheet_.note_amended({told.amended.digest});
    if (subject.empty()) {
      if (told.files && in_scope(told)) sheet_.mark(thread_of(told.lines.front(), told));
      return;
    }
    if (in_scope(told)) sheet_.mark(subject);
    if (!told.files) return;
    for (const Line& line : told.lines) sheet_.link(subject, thread_of(line, told));
  }

  bool is_wanted(const Told& told) {
    if (const Thread subject = subject_of(told); !subject.empty()) return sheet_.is_marked(subject);
    // The scan behind an amended line may name another tail, or lie before the period.
    return in_scope(told) || (told.files && any_amended_ &&
                              sheet_.is_marked_and_amended(thread_of(told.lines.front(), told)));
  }

  void add(const Told& told) {
    if (!key_matches_evidence(told.event)) {
      fail(Fault::damaged, "event {} of {} has a quarantine key that is not its record's",
           number_of(told.event.sequence), told.stored.station);
    }
    const AuditStep common = step_of(told);
    if (std::exchange(last_block_, told.stored.id) != told.stored.id) {
      sheet_.need(Worksheet::Need::block, std::to_string(told.stored.id));
    }
    if (!common.page.empty()) sheet_.need(Worksheet::Need::page, common.page.hex());
    if (!common.rules.empty()) sheet_.need(Worksheet::Need::rules, common.rules.hex());

    std::vector<Thread> threads;
    if (const Thread subject = subject_of(told); !subject.empty()) threads.push_back(subject);
    if (told.lines.empty()) sheet_.add(common, threads);
    for (const Line& line : told.lines) add_record(common, threads, line, told);
  }

  void add_record(AuditStep step, std::vector<Thread> threads, const Line& line, const Told& told) {
    step.payload = line.record.payload;
    if (line.json() != line.record.payload) step.read_as = line.json();
    if (const auto& oversize = line.record.oversize) {
      step.details = fmt::format("{} bytes, SHA-256 {}", oversize->length, oversize->hash.hex());
    }
    if (told.files) {
      step.line = {threads.emplace_back(thread_of(line, told)).digest};
      step.ledger_key = identity_.ledger_key();
      const auto filed =
          ledger_ != nullptr ? ledger_->find(line.json(), *told.fields) : std::nullopt;
      if (filed) sheet_.add(LineStatus{step.line, filed->cursor, filed->standing});
    }
    sheet_.add(step, threads);
  }

  Database& database_;
  ScopeTest test_;
  Ledger* ledger_;
  Worksheet& sheet_;
  EventReader reader_;
  LineIdentity identity_;
  bool any_amended_ = false;
  std::uint64_t last_block_ = 0;
};

}  // namespace

void trace_audit(Database& database, const AuditScope& scope, Ledger* ledger, Worksheet& sheet) {
  Tracer(database, scope, ledger, sheet).run();
}

}  // namespace redtag::hub
