#pragma once

#include "hub/core/hub.hpp"

// Journals in and out as files, for where there is no network.
namespace redtag::hub {

struct Import {
  Path file{};
  // Gets the ack that the station can load.
  Path ack{};
  // Takes the file as this station's on a person's word, although its key did not sign it.
  std::string vouch_for{};
};

// The same as a sync of the file's blocks. Nothing is kept of a file that fails a check. It also
// takes the page images beside the file; one that fails is only named in the row.
void import_journal(Hub& hub, const Import& import, const Signature& signature, const Rows& rows);

// Writes a file, as a station would, for each unbroken run of history up to a tip; also for the
// hub's own trail. With `station`, only that one's.
void export_journals(Hub& hub, const Path& folder, std::string_view station, const Rows& rows);

}  // namespace redtag::hub
