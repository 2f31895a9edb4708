#include "tests/simulation/paperwork.hpp"

#include "agent/rules/rule_set.hpp"
#include "tests/support/records.hpp"

namespace redtag::simulation {
namespace {

constexpr int kNeverValid = 240;
// Stands for bytes that are neither JSON nor UTF-8.
constexpr int kGarbled = 999;

}  // namespace

std::string rules_up_to(int chapter_limit) {
  static const std::string kBasic = RuleSet::basic().text();
  constexpr std::string_view kLimit = R"("maximum": 100)";
  return std::string(kBasic).replace(kBasic.find(kLimit), kLimit.size(),
                                     fmt::format(R"("maximum": {})", chapter_limit));
}

std::string Paperwork::spell(const Card& card) {
  std::string payload = card.chapter == kGarbled
                            ? fmt::format("{{\"smudge\xff\x01 {}", card.work_order)
                            : testing::card(card.work_order, card.chapter,
                                            stage_.percent(20) ? "bac-27-dfr-12" : "BAC27DFR12");
  by_payload_.emplace(payload, card);
  return payload;
}

Card Paperwork::any_card(bool mostly_bad) {
  static constexpr std::array kDoubtful{80, 110, kNeverValid, kGarbled};
  return stage_.percent(mostly_bad ? 90 : 25) ? Card{stage_.below(3), stage_.one_of(kDoubtful)}
                                              : Card{stage_.below(80), 24};
}

std::uint64_t Paperwork::add_paper(const Card& card, const std::string& page) {
  const std::string payload = spell(card);
  const Digest key = sha256({payload, page});
  papers_.push_back(
      {card, payload, page != std::string(64, '0'), to_hex({key.data(), key.size()})});
  by_key_.emplace(papers_.back().quarantine_key, card);
  return papers_.size();
}

const Paper& Paperwork::paper(std::uint64_t number) const {
  demand(number >= 1 && number <= papers_.size(), "nobody submitted paper {}", number);
  return papers_[static_cast<std::size_t>(number - 1)];
}

std::vector<std::string> Paperwork::correction() {
  static constexpr std::array kChapters{24, 25, 25, 25, 80, kNeverValid};
  std::vector<std::string> records(stage_.percent(20) ? 2 : 1);
  for (std::string& record : records) record = spell({stage_.below(4), stage_.one_of(kChapters)});
  return records;
}

Card Paperwork::card_in(std::string_view payload) const {
  const auto found = by_payload_.find(payload);
  demand(found != by_payload_.end(), "nobody wrote {}", printable(payload));
  return found->second;
}

Cards Paperwork::cards_in(const std::vector<std::string>& payloads) const {
  Cards cards;
  for (const std::string& payload : payloads) cards.insert(card_in(payload));
  return cards;
}

}  // namespace redtag::simulation
