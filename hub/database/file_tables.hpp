#pragma once

#include "agent/protocol/ids.hpp"
#include "agent/rules/site_list.hpp"
#include "hub/database/sqlite.hpp"

namespace redtag::hub {

// The page images and site lists that the hub has taken, so that `verify` misses one that is gone.
// Each is added once its file is on the disk, and before anyone is told so.
class FileTables : public Tables {
 public:
  using Tables::Tables;

  void add(const PageHash& page);
  void add(const ListHash& list);
  void each_page(const Visit<PageHash>& visit);
  void each_list(const Visit<ListHash>& visit);
};

}  // namespace redtag::hub
