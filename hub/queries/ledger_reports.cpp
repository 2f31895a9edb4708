#include "hub/queries/reports.hpp"

namespace redtag::hub {
namespace {

void report_amendment(JsonWriter& json, const Amendment& amendment, const StoredLine& line) {
  json.number("cursor", amendment.cursor).text("change", change_name(amendment.standing));
  json.number("line", line.cursor).text("line_id", line.id.hex());
  if (amendment.replaced_by != 0) json.number("replaced_by", amendment.replaced_by);
  json.text("at", format_time(amendment.at)).text_if_any("by", amendment.by);
  json.text_if_any("reason", amendment.reason);
  if (line.overridden) json.flag("override", true);
  json.text("ledger_key", line.ledger_key).raw("record", line.record);
}

}  // namespace

std::string_view change_name(Standing standing) {
  return standing == Standing::live ? "restored" : kStandingNames.of(standing);
}

void report_line(JsonWriter& json, const ListedLine& listed) {
  const auto& [line, station] = listed;
  json.number("cursor", line.cursor).text("change", "filed");
  json.number("line", line.cursor).text("line_id", line.id.hex());
  json.text("station_id", station).number("seq", number_of(line.filed.sequence));
  if (line.overridden) json.flag("override", true);
  json.text("ledger_key", line.ledger_key).raw("record", line.record);
}

void list_ledger(Hub& hub, const std::optional<std::string>& ledger_key, const Rows& rows) {
  const auto add = [&](const ListedLine& line) {
    rows([&](JsonWriter& json) { report_line(json, line); });
  };
  LedgerTables& ledger = hub.database.ledger;
  ledger_key ? ledger.each_live_under(*ledger_key, add) : ledger.each_live(add);
}

void feed_ledger(Hub& hub, std::uint64_t cursor, const Rows& rows) {
  LedgerTables& ledger = hub.database.ledger;
  hub.database.read([&] {
    const std::uint64_t end = ledger.last_cursor();
    if (cursor > end) {
      fail(Fault::refused,
           "the feed ends at cursor {}, before {}; if this hub was restored from a backup, read "
           "it again from 0 and skip each line_id that you have",
           end, cursor);
    }
    while (cursor < end) {
      const auto amendment = ledger.amendment_after(cursor);
      const std::uint64_t last = amendment ? amendment->cursor : end;
      ledger.each_between(cursor, last, [&](const ListedLine& line) {
        rows([&](JsonWriter& json) { report_line(json, line); });
      });
      if (amendment) {
        rows([&](JsonWriter& json) {
          report_amendment(json, *amendment, ledger.at(amendment->line));
        });
      }
      cursor = last;
    }
  });
}

}  // namespace redtag::hub
