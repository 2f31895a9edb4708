#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hub/database/alert_tables.hpp"
#include "hub/database/block_tables.hpp"
#include "hub/database/command_tables.hpp"
#include "hub/database/console_tables.hpp"
#include "hub/database/file_tables.hpp"
#include "hub/database/ledger_tables.hpp"
#include "hub/database/quarantine_tables.hpp"
#include "hub/database/queue_tables.hpp"
#include "hub/database/rule_tables.hpp"
#include "hub/database/seals.hpp"
#include "hub/database/station_tables.hpp"
#include "hub/database/user_tables.hpp"

namespace redtag::hub {

// The hub's store. This folder holds all of its SQL, and no decisions. Any number of processes may
// have it open; writers take turns, and readers never wait.
class Database {
  Sqlite sql_;

 public:
  // Throws Fault::newer for a later format, and Fault::damaged for a file that is not a hub's.
  explicit Database(const Path& path);
  // An empty one that ends with this object.
  Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  static void create(const Path& path);

  // All of `work` is on disk when this returns, or none of it if it throws. Inside another
  // `write`, a failure undoes only the inner one.
  void write(const std::function<void()>& work);
  // `work` sees one moment, whatever others commit meanwhile.
  void read(const std::function<void()>& work);

  // Writes a new file with all that is committed now. Writers do not wait for it.
  void copy_to(const Path& path) { sql_.copy_to(path); }

  // What SQLite itself finds wrong with the file.
  std::vector<std::string> damage();
  // Of the tables that the blocks add up to, those in which `other` has different rows.
  std::vector<std::string> tables_unlike(Database& other);

  Seals seals{sql_};
  AlertTables alerts{sql_};
  BlockTables blocks{sql_};
  FileTables files{sql_};
  LedgerTables ledger{sql_};
  QuarantineTables quarantine{sql_};
  QueueTables queue{sql_};
  ConsoleTables console{sql_};
  UserTables users{sql_};
  RuleTables rules{sql_};
  StationTables stations{sql_};
  CommandTables commands{sql_};

 private:
  void transact(const char* begin, const char* end, const char* undo,
                const std::function<void()>& work);
};

}  // namespace redtag::hub
