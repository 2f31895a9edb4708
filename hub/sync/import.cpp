#include "agent/protocol/export_file.hpp"
#include "hub/commands/command_queue.hpp"
#include "hub/sync/chain.hpp"
#include "hub/sync/journal_files.hpp"
#include "hub/sync/page_intake.hpp"
#include "hub/sync/station_view.hpp"
#include "platform/crypto/certificate.hpp"

namespace redtag::hub {
namespace {

// An import commits this many events at a time, so that `run` keeps its turn at the database.
constexpr std::uint64_t kEventsPerImportCommit = 50'000;
constexpr std::size_t kBytesPerImportCommit = std::size_t{4} << 20U;

// What a first reading of the whole file found.
struct Survey {
  ExportManifest manifest;
  std::vector<ExportTrailer> trailers;
  std::string origin;
  std::string journal;
  // Where each commit ends. The second reading must meet the same hashes.
  std::vector<Position> stops;
};

ExportReader reader_from_start(const File& file) {
  file.seek(0);
  return ExportReader([&file](std::size_t size) { return file.read(size); });
}

Survey survey_export(const File& file) {
  ExportReader reader = reader_from_start(file);
  const Tally& anchor = reader.manifest().anchor.tally;
  Survey survey{reader.manifest(), {}, anchor.origin, anchor.journal, {}};
  EventReader events;
  Sequence stop = anchor.sequence;
  Sequence last = stop;
  std::size_t bytes = 0;
  while (const auto block = reader.next()) {
    block->for_each_event(events, [&](const Event& event) {
      if (const auto* started = event.as<Started>()) survey.journal = started->journal;
      if (survey.origin.empty()) survey.origin = survey.journal;
    });
    if (bytes > 0 && block->previous().sequence != last) {
      survey.stops.push_back(reader.trailer().end);
      bytes = 0;
    }
    last = block->last();
    bytes += block->bytes().size();
    if (bytes < kBytesPerImportCommit && block->last() - stop < kEventsPerImportCommit) continue;
    survey.stops.push_back(block->end());
    stop = block->last();
    bytes = 0;
  }
  survey.trailers = reader.trailers();
  if (bytes > 0) survey.stops.push_back(reader.trailer().end);
  return survey;
}

Batch signed_by_station(const EnrolledStation& station, const Survey& survey) {
  constexpr std::string_view kAdvice = "to take it on your word, give --vouch-for and --reason";
  if (station.revoked) fail(Fault::refused, "station {} is revoked; {}", station.id, kAdvice);
  const PublicKey key = Certificate::from_pem(station.certificate).public_key();
  Batch batch;
  for (const ExportTrailer& trailer : survey.trailers) {
    if (trailer.signed_batch.empty()) fail(Fault::refused, "it is not signed; {}", kAdvice);
    batch = Batch::from(Envelope::open(trailer.signed_batch, station.id, key));
    if (batch.end != trailer.end) fail(Fault::refused, "its signature is for other events");
  }
  return batch;
}

// The station's counts do not start at zero, but at what its freed events added up to.
void observe_anchor(Hub& hub, const std::string& id, const Tally& anchor) {
  EnrolledStation station = hub.database.stations.at(id);
  const Tally& known = station.tally;
  if (anchor.origin.empty() || (!known.origin.empty() && known.origin != anchor.origin)) return;
  if (known.sequence >= anchor.sequence) return;
  observe_chain(station, anchor);
  hub.database.stations.save(station);
}

// Every commit must end in a signature. The hub gives those that the station did not.
void keep_export(Hub& hub, const File& file, const Survey& survey, const std::string& station,
                 Batch batch, bool vouched) {
  ExportReader reader = reader_from_start(file);
  batch.anchor = true;
  for (const Position& stop : survey.stops) {
    std::string body;
    while (const auto block = reader.next()) {
      body += block->bytes();
      if (block->last() >= stop.sequence) break;
    }
    batch.end = stop;
    const auto trailer = std::ranges::find(survey.trailers, stop, &ExportTrailer::end);
    const std::string token = trailer != survey.trailers.end() && !vouched
                                  ? trailer->signed_batch
                                  : batch.sign(station, hub.keys.newest());
    hub.database.write([&] {
      observe_anchor(hub, station, survey.manifest.anchor.tally);
      keep_batch(hub, station, batch, token, batch.blocks_in(body));
      queue_closes(hub);
    });
  }
}

}  // namespace

void import_journal(Hub& hub, const Import& import, const Signature& signature, const Rows& rows) {
  const bool vouched = !import.vouch_for.empty();
  require_signature(signature, vouched);
  const File file = File::for_reading(import.file);
  const Survey survey = in_context(import.file.string(), [&] { return survey_export(file); });
  const Position end = survey.trailers.back().end;
  const std::string id = vouched ? import.vouch_for : survey.manifest.station_id;
  const Batch batch = in_context(import.file.string(), [&] {
    const EnrolledStation station = hub.database.stations.at(id);
    return vouched ? Batch{survey.origin, survey.journal} : signed_by_station(station, survey);
  });

  const auto members = [&](JsonWriter& json) {
    json.text("station_id", id)
        .number("events", end.sequence - survey.manifest.anchor.tally.sequence);
    json.number("sequence", number_of(end.sequence)).text("hash", end.hash.hex());
    json.flag("vouched", vouched);
  };
  Trail::write(hub, [&](Trail& trail) { trail.note("imported", signature, members); });
  keep_export(hub, file, survey, id, batch, vouched);

  const Ack ack = ack_for(hub.database, batch.origin, batch.journal, end);
  const PrivateKey key = hub.keys.named(hub.database.stations.at(id).command_key);
  in_context("the events are imported, but their ack was not written",
             [&] { replace_file(import.ack, ack.sign(id, key) + '\n', kPublicFile); });
  const ImportedPages pages =
      import_pages(hub, {import.file.parent_path(), id}, {import.ack.parent_path(), id},
                   [&](const Receipt& receipt) { return receipt.sign(id, key); });
  rows([&](JsonWriter& json) {
    members(json.text("ack", import.ack.string()));
    json.number("pages", pages.taken).texts("page_problems", pages.problems);
  });
}

}  // namespace redtag::hub
