#include "hub/database/file_tables.hpp"

namespace redtag::hub {

void FileTables::add(const PageHash& page) {
  sql_.run("INSERT OR IGNORE INTO pages VALUES (?)", page);
}

void FileTables::add(const ListHash& list) {
  sql_.run("INSERT OR IGNORE INTO lists VALUES (?)", list);
}

void FileTables::each_page(const Visit<PageHash>& visit) {
  sql_.each<PageHash>("SELECT hash FROM pages", visit);
}

void FileTables::each_list(const Visit<ListHash>& visit) {
  sql_.each<ListHash>("SELECT hash FROM lists", visit);
}

}  // namespace redtag::hub
