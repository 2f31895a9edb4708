#include "agent/protocol/messages.hpp"
#include "hub/audit/audit_trace.hpp"
#include "hub/audit/bundle.hpp"
#include "hub/audit/tar.hpp"
#include "hub/books/books.hpp"
#include "platform/crypto/certificate.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kMaxManifestBytes = std::size_t{4} << 20U;

// Reads a bundle into a temporary database, and makes its report again from the blocks alone.
class BundleCheck {
 public:
  explicit BundleCheck(const Path& file) : file_(file), tar_(file, kBundleSeal) {}

  void run(const std::optional<PublicKey>& trusted, const Rows& rows) {
    read_manifest();
    const PublicKey sealer = check_seal(trusted);
    const Digest report = member(kBundleReport).hash_rest();
    const Digest csv = member(kBundleCsv).hash_rest();
    read_statuses();
    database_.write([&] { read_blocks(); });
    read_attachments();
    // Both readings must have met the same bytes.
    if (tar_.digest() != sealed_) fail(Fault::damaged, "it changed while it was being read");
    check_signatures();

    trace_audit(database_, heading_.scope, nullptr, sheet_);
    expect_text(kBundleReport, report,
                [&](const ByteSink& sink) { write_audit_report(heading_, sheet_, sink); });
    expect_text(kBundleCsv, csv, [&](const ByteSink& sink) { write_audit_csv(sheet_, sink); });
    rows([&](JsonWriter& json) {
      json.flag("ok", true)
          .text("hub_key", sealer.id())
          .flag("hub_key_checked", trusted.has_value());
      json.text("made_at", heading_.made_at)
          .text("by", heading_.by)
          .number("steps", sheet_.steps());
      json.number("blocks", blocks_).number("signed_by_stations", signed_by_stations_);
      json.number("signed_by_hub_for_stations", signed_for_stations_).number("pages", pages_);
      json.texts("cautions", heading_.cautions);
    });
  }

 private:
  TarReader& member(std::string_view name) {
    if (tar_.next() != name) fail(Fault::malformed, "it is not a bundle: it lacks {}", name);
    return tar_;
  }

  void read_manifest() {
    const Json json = Json::parse(member(kBundleManifest).read_rest(kMaxManifestBytes));
    require_known_format(json["format"].number(), "the bundle");
    heading_ = {
        {json["tail"].text(), json["work_order"].text(), json["from"].text(), json["to"].text()},
        json["by"].text(),
        json["made_at"].text(),
        json["cautions"].texts()};
    for (const std::string& pem : json["hub_keys"].texts())
      hub_keys_.push_back(PublicKey::from_pem(pem));
  }

  // In a reading of its own, so that nothing more is parsed from a bundle that was changed.
  PublicKey check_seal(const std::optional<PublicKey>& trusted) {
    TarReader whole(file_, kBundleSeal);
    while (whole.next() != kBundleSeal) whole.hash_rest();
    const std::string token = whole.read_rest(kMaxTokenBytes);
    whole.next();
    const Envelope seal =
        in_context(kBundleSeal, [&] { return Envelope::open(token, kHubName, hub_keys_); });
    sealed_ = seal.claims_of("bundle")["sha256"].hash<PayloadHash>().digest;
    if (sealed_ != whole.digest() || seal.token != token) {
      fail(Fault::damaged, "it has been changed since the hub sealed it");
    }
    const PublicKey& sealer = hub_keys_.at(seal.signer);
    if (trusted && *trusted != sealer) {
      fail(Fault::damaged, "it was sealed with key {}, not with {}", sealer.id(), trusted->id());
    }
    return sealer;
  }

  void read_statuses() {
    for (member(kBundleLedger); !tar_.at_member_end();) {
      const Json json = Json::parse(tar_.read_line());
      const auto standing = kStandingNames.find(json["standing"].text());
      if (!standing) json["standing"].reject("is not known");
      sheet_.add(LineStatus{json["line_id"].hash<LineId>(), json["line"].number(1), *standing});
    }
  }

  // The index and the blocks are read side by side.
  void read_blocks() {
    TarReader blocks(file_, kBundleSeal);
    for (std::string name; name != kBundleBlocks;) {
      name = blocks.next();
      if (name.empty()) fail(Fault::malformed, "it is not a bundle: it lacks {}", kBundleBlocks);
    }
    for (member(kBundleIndex); !tar_.at_member_end(); ++blocks_) {
      const Json json = Json::parse(tar_.read_line());
      std::string bytes = blocks.read(Block::kHeaderBytes);
      bytes += blocks.read(Block::size_from(bytes) - Block::kHeaderBytes);
      std::string_view rest = bytes;
      const Block block = Block::take(rest);
      StoredBlock stored{.previous = block.previous(),
                         .end = block.end(),
                         .station = json["station_id"].text(),
                         .origin = json["station_id"].text(),
                         .received_at = parse_time(json["received_at"].text()).value_or(Time{}),
                         .signed_batch = json["signed_batch"].text_or(),
                         .folded = json["order"].number()};
      if (stored.end.hash != json["hash"].hash<ChainHash>() || database_.blocks.find(stored.end)) {
        fail(Fault::damaged, "block {} is not the one that {} names", blocks_ + 1, kBundleIndex);
      }
      database_.blocks.add(stored, bytes);
    }
    if (!blocks.at_member_end())
      fail(Fault::damaged, "it holds blocks that {} lacks", kBundleIndex);
    member(kBundleBlocks);
  }

  void read_attachments() {
    for (std::string name; (name = tar_.next()) != kBundleSeal;) {
      const std::string_view folder = name.starts_with(kBundlePages) ? kBundlePages : kBundleRules;
      if (name != std::string(folder) + PayloadHash{tar_.hash_rest()}.hex()) {
        fail(Fault::damaged, "{} does not have the hash that names it", name);
      }
      pages_ += folder == kBundlePages ? 1U : 0U;
    }
  }

  // Each block is signed or is followed by one of its station's, so every chain ends in a
  // signature.
  void check_signatures() {
    std::map<std::string, std::vector<PublicKey>> station_keys;
    each_enrolment(database_, [&](const StoredBlock& /*stored*/, const Json& event) {
      station_keys[event["station_id"].text()].push_back(
          Certificate::from_pem(event["certificate"].text()).public_key());
    });
    database_.blocks.each([&](const StoredBlock& stored) {
      in_context(fmt::format("event {} of {}", number_of(stored.end.sequence), stored.station),
                 [&] {
                   if (!stored.signed_batch.empty())
                     return check_batch(stored, station_keys[stored.station]);
                   if (stored.station == kHubName ||
                       std::ranges::count(database_.blocks.following(stored.end), stored.station,
                                          &StoredBlock::station) == 0) {
                     fail(Fault::damaged, "no signature covers it");
                   }
                 });
    });
  }

  void check_batch(const StoredBlock& stored, std::vector<PublicKey> keys) {
    if (stored.station == kHubName) keys.clear();
    const std::size_t own_keys = keys.size();
    keys.insert(keys.end(), hub_keys_.begin(), hub_keys_.end());
    const Envelope envelope = Envelope::open(stored.signed_batch, stored.station, keys);
    if (!batch_covers(database_, Batch::from(envelope).end, stored))
      fail(Fault::damaged, "its signature is for other events");
    if (stored.station != kHubName)
      ++(envelope.signer < own_keys ? signed_by_stations_ : signed_for_stations_);
  }

  static void expect_text(std::string_view name, const Digest& held,
                          const std::function<void(const ByteSink&)>& write) {
    Sha256 hash;
    write([&](std::string_view bytes) { hash.add(bytes); });
    if (hash.finish() != held) fail(Fault::damaged, "{} is not what the blocks say", name);
  }

  Path file_;
  TarReader tar_;
  Digest sealed_{};
  AuditHeading heading_;
  std::vector<PublicKey> hub_keys_;
  Database database_;
  Worksheet sheet_;
  std::uint64_t blocks_ = 0;
  std::uint64_t pages_ = 0;
  std::uint64_t signed_by_stations_ = 0;
  std::uint64_t signed_for_stations_ = 0;
};

}  // namespace

void verify_bundle(const Path& file, const std::optional<PublicKey>& hub_key, const Rows& rows) {
  try {
    BundleCheck(file).run(hub_key, rows);
  } catch (const Error& error) {
    // A key or a scope that cannot be read is the file's fault here, and not the caller's.
    const bool its_fault = error.fault() == Fault::usage || error.fault() == Fault::refused;
    fail(its_fault ? Fault::damaged : error.fault(), "{}: {}", file.string(), error.what());
  }
}

}  // namespace redtag::hub
