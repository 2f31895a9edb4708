#pragma once

#include "agent/station/desk.hpp"

// What becomes of an open entry, short of a re-drive.
namespace redtag {

// As Quarantine::named, but it makes sure that no damaged page hides the key before it says that
// there is no such entry.
NumberedEntry entry_named(Desk& desk, std::string_view prefix);

// Escalates an open entry that was seen, or failed to be corrected, too often.
void escalate_if_poisoned(Desk& desk, const QuarantineKey& key);

// Returns false if it was dismissed already. Throws Fault::refused if it was re-driven.
bool dismiss(Desk& desk, const Entry& entry, const Signature& signature);

// The hub has settled the entry. Returns false if it is unknown here or closed already.
bool close_entry(Desk& desk, const QuarantineKey& key, EntryState state,
                 const Signature& signature);

}  // namespace redtag
