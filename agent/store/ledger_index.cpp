#include "agent/store/ledger_index.hpp"

#include <xxhash.h>

#include <iterator>

namespace redtag {

// LMDB keys end at 511 bytes and work orders need not. The length comes first so that WO-9 sorts
// before WO-10.
void LedgerIndex::start_key(std::string_view lead) {
  key_.clear();
  ByteWriter(key_).put(lead.substr(0, kMaxLeadBytes));
}

[[gnu::flatten]] std::string_view LedgerIndex::key_for(const LineIdentity& line) {
  XXH128_canonical_t hash{};
  XXH128_canonicalFromHash(&hash,
                           XXH3_128bits(line.normal_form().data(), line.normal_form().size()));
  start_key(line.lead());
  return key_.append(reinterpret_cast<const char*>(std::data(hash.digest)), sizeof hash.digest);
}

void LedgerIndex::each_led_by(std::string_view lead, const std::function<bool(Sequence)>& visit) {
  start_key(lead);
  index_.each_under(std::string(key_), visit);
}

}  // namespace redtag
