#pragma once

#include <deque>

#include "agent/protocol/block.hpp"
#include "tests/simulation/chronicle.hpp"

namespace redtag::simulation {

constexpr std::size_t kHaltWindow = 10;

// What one memory card must hold, worked out from what was submitted. It follows the card's journal
// and is Broken by the first event that is not what should have come next. An image has a copy.
class StationModel {
 public:
  struct Entry {
    EntryState state = EntryState::open;
    PaperNumbers sightings{};
    Sequence evidence{};
  };

  StationModel(Stage& stage, Chronicle& chronicle) : stage_(&stage), chronicle_(&chronicle) {}

  void hand_in(std::uint64_t paper) { handed_in_.push_back(paper); }
  void follow(const Block& block);
  void free_up_to(const Position& anchor);

  const Position& head() const { return head_; }
  Sequence anchor() const { return anchor_; }
  const std::string& origin() const { return origin_; }
  int chapter_limit() const { return chapter_limit_; }
  // Empty while it scans.
  const std::string& halt() const { return halt_; }
  std::size_t held() const { return held_.size(); }
  const std::map<std::string, Entry>& entries() const { return entries_; }
  Cards ledger() const;
  // The latest verdict on each paper that was handed in.
  const std::map<std::uint64_t, std::string_view>& verdicts() const { return verdicts_; }

 private:
  void follow_scan(Sequence sequence, const Scan& scan, Facts& facts);
  Outcome judge(Sequence sequence, std::uint64_t number, Facts& facts);
  void follow_change(Sequence sequence, const EntryChange& change, Facts& facts);
  void follow_carried(Sequence sequence, const Carried& carried, Facts& facts);
  void follow_command(const CommandRun& run);
  void follow_halt(const Halted& halted);
  void follow_resume(const Resumed& resumed);
  void follow_rules(const RulesChanged& changed);
  void add_to_window(bool violation);
  Entry& entry_under(const QuarantineKey& key);

  Stage* stage_;
  Chronicle* chronicle_;
  Position head_;
  Sequence anchor_{};
  std::string origin_;

  int chapter_limit_ = 0;
  std::uint64_t violations_allowed_ = 0;
  std::deque<bool> window_;
  bool must_halt_ = false;
  std::string halt_;
  bool halted_by_hub_ = false;

  std::deque<std::uint64_t> handed_in_;
  std::deque<std::pair<std::uint64_t, Sequence>> held_;
  std::map<std::uint64_t, std::string_view> verdicts_;
  std::map<Card, Sequence> filed_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> commands_;
};

}  // namespace redtag::simulation
