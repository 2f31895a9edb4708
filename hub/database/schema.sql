-- Columns stand in the order of the struct that reads them. Times are milliseconds since 1970.

-- The evidence: every station's journal, and the hub's own trail of what people did.

CREATE TABLE blocks (
  id INTEGER PRIMARY KEY,
  previous_sequence INTEGER NOT NULL,
  previous_hash BLOB NOT NULL,
  sequence INTEGER NOT NULL,
  hash BLOB NOT NULL UNIQUE,
  station TEXT NOT NULL,
  origin TEXT NOT NULL,
  journal TEXT NOT NULL,
  received_at INTEGER NOT NULL,
  signed_batch TEXT NOT NULL,
  folded INTEGER NOT NULL,
  after_gap INTEGER NOT NULL,
  clash TEXT NOT NULL
) STRICT;
CREATE INDEX blocks_by_previous ON blocks (previous_hash);
CREATE INDEX blocks_by_origin ON blocks (origin, sequence);
CREATE INDEX blocks_by_folded ON blocks (folded);
CREATE INDEX blocks_after_gaps ON blocks (station) WHERE after_gap;
CREATE INDEX blocks_in_clashes ON blocks (station) WHERE clash != '';

CREATE TABLE block_bytes (block INTEGER PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

-- What the blocks add up to. `verify` makes these tables again and compares.

CREATE TABLE lines (
  cursor INTEGER PRIMARY KEY,
  ledger_key TEXT NOT NULL,
  id BLOB NOT NULL,
  record TEXT NOT NULL,
  block INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  scanned INTEGER NOT NULL,
  standing TEXT NOT NULL,
  overridden INTEGER NOT NULL
) STRICT;
-- Led by the ledger key, so that a run of work orders dirties few pages. By hash alone, each line
-- would dirty its own.
CREATE UNIQUE INDEX lines_by_identity ON lines (ledger_key, id);

-- The tail is what follows the key's last colon. Lines are indexed in runs, so that a commit dirties
-- the pages of one run and not a page for each aircraft.
CREATE INDEX lines_by_tail ON lines (cursor >> 14, upper(replace(
  substr(ledger_key, length(rtrim(ledger_key, replace(ledger_key, ':', ''))) + 1), '-', '')));

CREATE TABLE amendments (
  cursor INTEGER PRIMARY KEY,
  line INTEGER NOT NULL,
  standing TEXT NOT NULL,
  replaced_by INTEGER NOT NULL,
  at INTEGER NOT NULL,
  person TEXT NOT NULL,
  reason TEXT NOT NULL
) STRICT;

CREATE TABLE ledger_fields (id INTEGER PRIMARY KEY, fields BLOB NOT NULL) STRICT;

CREATE TABLE entries (
  id INTEGER PRIMARY KEY,
  key BLOB NOT NULL UNIQUE,
  state TEXT NOT NULL,
  conflict INTEGER NOT NULL,
  seen_count INTEGER NOT NULL,
  failed_corrections INTEGER NOT NULL
) STRICT;
CREATE INDEX entries_in_conflict ON entries (id) WHERE conflict;
CREATE INDEX entries_escalated ON entries (id) WHERE state = 'escalated';

CREATE TABLE evidence (
  entry INTEGER PRIMARY KEY,
  station TEXT NOT NULL,
  quarantined_at INTEGER NOT NULL,
  time_trusted INTEGER NOT NULL,
  rules BLOB NOT NULL,
  page BLOB NOT NULL,
  job TEXT NOT NULL,
  violations BLOB NOT NULL,
  format TEXT NOT NULL,
  fields BLOB NOT NULL,
  reading BLOB NOT NULL,
  payload BLOB NOT NULL
) STRICT;

CREATE TABLE holdings (
  entry INTEGER NOT NULL,
  origin TEXT NOT NULL,
  station TEXT NOT NULL,
  state TEXT NOT NULL,
  state_since INTEGER NOT NULL,
  sightings INTEGER NOT NULL,
  missed INTEGER NOT NULL,
  failed_corrections INTEGER NOT NULL,
  carried_at INTEGER NOT NULL,
  needs_close INTEGER NOT NULL,
  close_command INTEGER NOT NULL,
  PRIMARY KEY (entry, origin, station)
) STRICT, WITHOUT ROWID;
CREATE INDEX holdings_to_tell ON holdings (entry) WHERE needs_close != (close_command != 0);

CREATE TABLE entry_events (
  entry INTEGER NOT NULL,
  block INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  sighting INTEGER NOT NULL,
  mark BLOB NOT NULL,
  PRIMARY KEY (entry, block, sequence)
) STRICT, WITHOUT ROWID;
CREATE INDEX entry_events_by_mark ON entry_events (entry, mark) WHERE mark != x'';

CREATE TABLE corrections (
  entry INTEGER NOT NULL,
  number INTEGER NOT NULL,
  standing TEXT NOT NULL,
  station TEXT NOT NULL,
  block INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  fields BLOB NOT NULL,
  records BLOB NOT NULL,
  overridden INTEGER NOT NULL,
  PRIMARY KEY (entry, number)
) STRICT;

CREATE TABLE corrected_lines (
  line INTEGER NOT NULL,
  entry INTEGER NOT NULL,
  PRIMARY KEY (line, entry)
) STRICT, WITHOUT ROWID;

CREATE TABLE queue (
  since INTEGER NOT NULL,
  entry INTEGER NOT NULL UNIQUE,
  state TEXT NOT NULL,
  legible INTEGER NOT NULL,
  tail TEXT NOT NULL,
  work_order TEXT NOT NULL,
  stations TEXT NOT NULL,
  causes TEXT NOT NULL,
  PRIMARY KEY (since, entry)
) STRICT, WITHOUT ROWID;
CREATE INDEX queue_illegible ON queue (entry) WHERE NOT legible;

CREATE TABLE rule_sets (hash BLOB PRIMARY KEY, text BLOB NOT NULL) STRICT;

CREATE TABLE rule_changes (
  station TEXT NOT NULL,
  block INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  rules BLOB NOT NULL,
  PRIMARY KEY (station, block, sequence)
) STRICT, WITHOUT ROWID;

-- Running the fleet.

CREATE TABLE stations (
  id TEXT PRIMARY KEY,
  online_until INTEGER NOT NULL,
  revoked INTEGER NOT NULL,
  member_of BLOB NOT NULL,
  certificate TEXT NOT NULL,
  command_key TEXT NOT NULL,
  last_command INTEGER NOT NULL,
  rejected INTEGER NOT NULL,
  session TEXT NOT NULL,
  heard_at INTEGER NOT NULL,
  report TEXT NOT NULL,
  reported_at INTEGER NOT NULL,
  tally BLOB NOT NULL
) STRICT;

CREATE TABLE rates (station TEXT PRIMARY KEY, samples BLOB NOT NULL) STRICT;

CREATE TABLE station_keys (
  station TEXT NOT NULL,
  public_key TEXT NOT NULL,
  PRIMARY KEY (station, public_key)
) STRICT, WITHOUT ROWID;

CREATE TABLE sessions (
  station TEXT NOT NULL,
  id TEXT NOT NULL,
  next_beat INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  PRIMARY KEY (station, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE commands (
  id INTEGER PRIMARY KEY,
  station TEXT NOT NULL,
  state TEXT NOT NULL,
  nonce TEXT NOT NULL,
  name TEXT NOT NULL,
  issuer TEXT NOT NULL,
  reason TEXT NOT NULL,
  queued_at INTEGER NOT NULL,
  number INTEGER NOT NULL,
  origin TEXT NOT NULL,
  cancelling INTEGER NOT NULL,
  turn INTEGER NOT NULL,
  reply TEXT NOT NULL,
  args TEXT NOT NULL
) STRICT;
CREATE INDEX commands_by_station ON commands (station, id);
CREATE INDEX commands_pending ON commands (station, turn, id) WHERE state IN ('queued', 'sent');
CREATE UNIQUE INDEX commands_by_nonce ON commands (nonce);

CREATE TABLE pages (hash BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE lists (hash BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE alerts (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  station TEXT NOT NULL,
  entry BLOB NOT NULL,
  message TEXT NOT NULL,
  raised_at INTEGER NOT NULL,
  noticed INTEGER NOT NULL
) STRICT;

CREATE TABLE acknowledged_alerts (id TEXT PRIMARY KEY) STRICT;

CREATE TABLE notices (
  number INTEGER PRIMARY KEY,
  queued_at INTEGER NOT NULL,
  body TEXT NOT NULL
) STRICT;

-- One for each table that the blocks do not add up to; see seals.hpp.
CREATE TABLE seals (name TEXT PRIMARY KEY, seal BLOB NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE rejections (
  id INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  topic TEXT NOT NULL,
  reason TEXT NOT NULL,
  size INTEGER NOT NULL,
  start BLOB NOT NULL
) STRICT;

-- Who may use the console.

CREATE TABLE users (
  name TEXT PRIMARY KEY COLLATE NOCASE,
  role TEXT NOT NULL,
  password_hash TEXT NOT NULL,
  added_at INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
  id TEXT PRIMARY KEY,
  hash BLOB NOT NULL UNIQUE,
  user TEXT NOT NULL,
  label TEXT NOT NULL,
  added_at INTEGER NOT NULL
) STRICT;
