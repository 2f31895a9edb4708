#include "hub/audit/bundle.hpp"

#include "agent/protocol/messages.hpp"
#include "hub/audit/tar.hpp"
#include "hub/books/books.hpp"
#include "hub/commands/rollout.hpp"
#include "hub/core/page_archive.hpp"

namespace redtag::hub {
namespace {

using Need = Worksheet::Need;

void each_needed_block(Database& database, Worksheet& sheet, const Visit<StoredBlock>& visit) {
  database.blocks.each([&](const StoredBlock& stored) {
    if (sheet.needs(Need::block, std::to_string(stored.id))) visit(stored);
  });
}

// A block is signed by way of the chain from it to the end of its batch.
void need_signature(Database& database, Worksheet& sheet, const StoredBlock& first) {
  std::vector<StoredBlock> pending{first};
  const auto need = [&](const StoredBlock& later) {
    if (sheet.need(Need::block, std::to_string(later.id))) pending.push_back(later);
  };
  while (!pending.empty()) {
    const StoredBlock stored = std::move(pending.back());
    pending.pop_back();
    if (!stored.signed_batch.empty()) {
      sheet.need(Need::station, stored.station);
      if (batch_covers(database, Batch::from(Envelope::reopen(stored.signed_batch)).end, stored,
                       need))
        continue;
    } else if (const auto next = database.blocks.following(stored.end); !next.empty()) {
      std::ranges::for_each(next, need);
      continue;
    }
    fail(Fault::damaged, "event {} of {} has lost its signature; run `verify`",
         number_of(stored.end.sequence), stored.station);
  }
}

void need_signatures(Database& database, Worksheet& sheet) {
  each_needed_block(database, sheet,
                    [&](const StoredBlock& stored) { need_signature(database, sheet, stored); });
  each_enrolment(database, [&](const StoredBlock& stored, const Json& event) {
    if (sheet.needs(Need::station, event["station_id"].text())) {
      sheet.need(Need::block, std::to_string(stored.id));
    }
  });
}

std::string manifest_of(Hub& hub, const AuditHeading& heading) {
  std::vector<std::string> keys;
  for (const PublicKey& key : hub.keys.all()) keys.push_back(key.pem());
  std::ranges::sort(keys);
  const AuditScope& scope = heading.scope;
  return json_object([&](JsonWriter& json) {
    json.number("format", kFormatVersion).text("tail", scope.tail);
    json.text("work_order", scope.work_order).text("from", scope.from).text("to", scope.to);
    json.text("by", heading.by).text("made_at", heading.made_at);
    json.texts("cautions", heading.cautions).texts("hub_keys", keys);
  });
}

void write_statuses(Worksheet& sheet, const ByteSink& sink) {
  sheet.each_status([&](const LineStatus& status) {
    sink(json_object([&](JsonWriter& json) {
           json.text("line_id", status.id.hex()).number("line", status.number);
           json.text("standing", kStandingNames.of(status.standing));
         }) +
         '\n');
  });
}

std::string index_line(const StoredBlock& stored) {
  return json_object([&](JsonWriter& json) {
           json.text("station_id", stored.station).text("hash", stored.end.hash.hex());
           json.number("order", stored.folded).text("received_at", format_time(stored.received_at));
           json.text_if_any("signed_batch", stored.signed_batch);
         }) +
         '\n';
}

void add_rule_sets(Hub& hub, Worksheet& sheet, TarWriter& tar) {
  sheet.each_needed(Need::rules, [&](const std::string& hex) {
    std::string text;
    try {
      text = rules_text(hub, RulesHash::parse(hex).value());
    } catch (const Error& error) {
      // The event that had it lies in a gap.
      if (error.fault() == Fault::not_found) return;
      throw;
    }
    tar.add_text(std::string(kBundleRules) + hex, text);
  });
}

void add_pages(const PageArchive& pages, Worksheet& sheet, TarWriter& tar) {
  sheet.each_needed(Need::page, [&](const std::string& hex) {
    const PageHash hash = parse_page_hash(hex);
    if (!pages.has(hash)) return;
    const Path image = pages.path_of(hash);
    if (!pages.is_sound(hash)) fail(Fault::damaged, "{} has been changed", image.string());
    tar.add(std::string(kBundlePages) + hex, [&](const ByteSink& out) {
      const File file = File::for_reading(image);
      for (std::string part; !(part = file.read(std::size_t{1} << 16U)).empty();) out(part);
    });
  });
}

}  // namespace

void write_bundle(Hub& hub, const AuditHeading& heading, Worksheet& sheet, const ByteSink& sink) {
  Database& database = hub.database;
  need_signatures(database, sheet);
  const PrivateKey key = hub.keys.newest();

  TarWriter tar(sink);
  tar.add_text(kBundleManifest, manifest_of(hub, heading) + '\n');
  tar.add(kBundleReport, [&](const ByteSink& out) { write_audit_report(heading, sheet, out); });
  tar.add(kBundleCsv, [&](const ByteSink& out) { write_audit_csv(sheet, out); });
  tar.add(kBundleLedger, [&](const ByteSink& out) { write_statuses(sheet, out); });
  tar.add(kBundleIndex, [&](const ByteSink& out) {
    each_needed_block(database, sheet, [&](const StoredBlock& stored) { out(index_line(stored)); });
  });
  tar.add(kBundleBlocks, [&](const ByteSink& out) {
    each_needed_block(database, sheet, [&](const StoredBlock& stored) {
      with_block(database, stored, [&](const Block& block) { out(block.bytes()); });
    });
  });
  add_rule_sets(hub, sheet, tar);
  add_pages(PageArchive(hub.folder), sheet, tar);
  tar.finish(kBundleSeal, [&](const Digest& digest) {
    return sign_envelope("bundle", kHubName, key,
                         [&](JsonWriter& json) { json.text("sha256", PayloadHash{digest}.hex()); });
  });
}

void each_enrolment(Database& database,
                    const std::function<void(const StoredBlock&, const Json& event)>& visit) {
  database.blocks.each_of(kHubName, [&](const StoredBlock& stored) {
    // Such an event has its block to itself.
    if (stored.station != kHubName || stored.end.sequence - stored.previous.sequence != 1) return;
    with_block(database, stored, [&](const Block& block) {
      const Json event = Json::parse(block.unpack());
      if (event["kind"].text() == "enrolled") visit(stored, event);
    });
  });
}

}  // namespace redtag::hub
