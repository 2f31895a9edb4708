#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "platform/sha256.hpp"

namespace redtag {

// The SHA-256 of a list file.
using ListHash = Hash<struct ListTag>;

constexpr std::size_t kMaxListRows = 1'000'000;
constexpr std::size_t kMaxListValueBytes = 128;

// Makes a list file from UTF-8 text: one value a line or, given `column`, the cells under that
// heading in a CSV file. The same values always give the same bytes. Throws Fault::usage.
std::string build_site_list(std::string_view text, std::string_view column = {});

// Searches a list file where it lies. It borrows the bytes.
class SiteList {
 public:
  // Reads them once. Throws Fault::malformed unless they are a list file.
  explicit SiteList(std::string_view bytes);

  bool contains(std::string_view value) const;
  // Without regard to letter case, hyphens and spaces, as the ledger compares part numbers.
  bool contains_part_number(std::string_view value) const;
  std::size_t size() const { return size_; }

 private:
  std::string_view first_line_from(std::string_view wanted) const;

  std::string_view lines_;
  std::size_t size_ = 0;
};

// A list as a rule set names it.
struct NamedList {
  std::string name;
  // The field whose values must be in it.
  std::string location;
  ListHash hash;

  bool operator==(const NamedList&) const = default;
};

// Where a rule set finds the lists that it names.
class SiteLists {
 public:
  struct Held {
    std::string_view bytes;
    // Keeps `bytes` valid, for as long as the rule set lives: a mapping, say.
    std::shared_ptr<const void> owner;
    // Spares a command that judges nothing the reading of the list. Wrong bytes then make
    // RuleSet::judge throw.
    bool check_at_first_use = false;
  };

  virtual ~SiteLists() = default;
  virtual std::optional<Held> find(const ListHash& hash) const = 0;
};

}  // namespace redtag
