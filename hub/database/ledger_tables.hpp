#pragma once

#include "agent/protocol/line_identity.hpp"
#include "hub/database/block_tables.hpp"

namespace redtag::hub {

// A line is `withdrawn` when the correction that filed it lost a conflict.
enum class Standing { live, superseded, recalled, withdrawn };
constexpr auto kStandingNames = names_for<Standing>("live", "superseded", "recalled", "withdrawn");
template <>
inline constexpr auto kStoredNames<Standing> = kStandingNames;

// Lines and amendments draw their cursors from one count, which orders the feed.
template <typename Text>
struct BasicLine {
  std::uint64_t cursor = 0;
  Text ledger_key{};
  LineId id{};
  // In its first spelling.
  Text record{};
  EventPlace filed{};
  // It rests on a scan or an amendment, and not on corrections alone.
  bool scanned = false;
  Standing standing = Standing::live;
  // A person accepted it as written, although it broke the rules.
  bool overridden = false;

  static auto fields(auto& self) {
    return std::tie(self.cursor, self.ledger_key, self.id, self.record, self.filed, self.scanned,
                    self.standing, self.overridden);
  }
};
using StoredLine = BasicLine<std::string>;
using BorrowedLine = BasicLine<std::string_view>;

struct Amendment {
  std::uint64_t cursor = 0;
  std::uint64_t line = 0;
  Standing standing{};
  std::uint64_t replaced_by = 0;
  Time at{};
  std::string by{};
  std::string reason{};

  static auto fields(auto& self) {
    return std::tie(self.cursor, self.line, self.standing, self.replaced_by, self.at, self.by,
                    self.reason);
  }
};

// A line, and the station that filed it.
using ListedLine = std::pair<BorrowedLine, std::string_view>;

class LedgerTables : public Tables {
 public:
  using Tables::Tables;

  // False if the ledger has that line.
  bool add(const BorrowedLine& line);
  void save(const StoredLine& line);
  void mark_overridden(std::uint64_t cursor);
  void add(const Amendment& amendment);
  std::uint64_t last_cursor();

  std::optional<StoredLine> find(std::string_view ledger_key, const LineId& id);
  // Throws Fault::not_found.
  StoredLine at(std::uint64_t cursor);
  void each_live(const Visit<ListedLine>& visit);
  void each_live_under(std::string_view ledger_key, const Visit<ListedLine>& visit);
  // Whatever their standing, with cursors above `after` and up to `last`.
  void each_between(std::uint64_t after, std::uint64_t last, const Visit<ListedLine>& visit);
  std::optional<Amendment> amendment_after(std::uint64_t cursor);

  // Every choice of fields that has filed a line.
  std::vector<Packed<LedgerFields>> fields_in_use();
  void add_fields(const LedgerFields& fields);

  // Which entries' filed corrections have a line.
  void add_corrected(std::uint64_t line, std::uint64_t entry);
  void remove_corrected(std::uint64_t line, std::uint64_t entry);
  bool is_corrected(std::uint64_t line);
};

}  // namespace redtag::hub
