#pragma once

#include <array>
#include <compare>
#include <set>
#include <vector>

#include "tests/simulation/stage.hpp"

// Records and rules so simple that the model knows every verdict without the product's code.
namespace redtag::simulation {

// The rule sets differ in nothing but the highest chapter that they allow.
constexpr std::array<int, 3> kChapterLimits{60, 100, 120};
std::string rules_up_to(int chapter_limit);

// What a record says. Two spellings of it are one ledger line.
struct Card {
  std::size_t work_order = 0;
  int chapter = 0;

  bool passes(int chapter_limit) const { return chapter <= chapter_limit; }
  auto operator<=>(const Card&) const = default;
};
using Cards = std::set<Card>;

// One record, handed to one station. Its place in Paperwork::papers is its line number, by which
// it is known in every journal.
struct Paper {
  Card card;
  std::string payload;
  bool has_page = false;
  // In hex.
  std::string quarantine_key;
};
using PaperNumbers = std::set<std::uint64_t>;

// Makes up records, and remembers them. They come from small pools, so that they often meet again.
class Paperwork {
 public:
  explicit Paperwork(Stage& stage) : stage_(stage) {}

  Card any_card(bool mostly_bad);
  // `page` is 64 hex digits. Returns the paper's number.
  std::uint64_t add_paper(const Card& card, const std::string& page);
  const Paper& paper(std::uint64_t number) const;
  std::vector<std::string> correction();

  // Broken unless these very bytes were made here.
  Card card_in(std::string_view payload) const;
  Cards cards_in(const std::vector<std::string>& payloads) const;
  Card card_under(const std::string& quarantine_key) const { return by_key_.at(quarantine_key); }

 private:
  std::string spell(const Card& card);

  Stage& stage_;
  std::vector<Paper> papers_;
  std::map<std::string, Card, std::less<>> by_payload_;
  std::map<std::string, Card> by_key_;
};

}  // namespace redtag::simulation
