#include "agent/hotfolder/hot_folder.hpp"

#include <algorithm>

namespace redtag {
namespace {

using hotfolder::Take;

constexpr Milliseconds kReadingPerRound{25};
constexpr std::size_t kFilesPerRound = 256;
// They may have to be copied during the commit.
constexpr std::uint64_t kImageBytesPerRound = std::uint64_t{8} << 20U;
// Lets the changes that come in a burst share a round.
constexpr Milliseconds kAfterFolderChange{5};

}  // namespace

HotFolder::HotFolder(EventLoop& loop, Station& station, CommitQueue& commits,
                     HotFolderConfig config)
    : config_(std::move(config)),
      station_(station),
      commits_(commits),
      arrivals_(config_),
      shelves_(config_, station),
      timer_(loop) {
  try {
    make_folder(config_.path, 0770);
  } catch (const Error& failure) {
    complain(failure.what());
  }
  try {
    watch_.emplace().add(config_.path, "");
    changes_.emplace(loop, watch_->descriptor(), [this] { read_changes(); });
  } catch (const Error& failure) {
    log(LogLevel::warning, "hot_folder.sweeping_only", failure.what());
  }
  schedule({}, &HotFolder::begin_round);
}

// A folder may be new, or have been replaced or mounted over.
void HotFolder::renew_watches() {
  if (!watch_) return;
  for (const std::string_view part : {std::string_view(), hotfolder::kDone, hotfolder::kRefused}) {
    watch_->add(config_.path / part, std::string(part));
  }
}

void HotFolder::read_changes() {
  watch_->read(
      [&](const std::string& name, FolderWatch::Change change) { arrivals_.notice(name, change); });
  if (idle_) schedule(kAfterFolderChange, &HotFolder::begin_round);
}

void HotFolder::schedule(Milliseconds delay, void (HotFolder::*work)()) {
  idle_ = false;
  timer_.after(delay, [this, work] {
    idle_ = false;
    try {
      (this->*work)();
    } catch (const std::exception& failure) {
      complain(failure.what());
      takes_.clear();
      unsure_ = true;
      schedule(config_.sweep, &HotFolder::begin_round);
    }
  });
}

void HotFolder::begin_round() {
  const Milliseconds now = station_.clock().uptime();
  const bool sweep_begun = arrivals_.sweep(now);
  if (sweep_begun) renew_watches();
  unsure_ = unsure_ || sweep_begun;
  if (unsure_ && takes_.empty()) {
    count(shelves_.recover());
    unsure_ = false;
  }
  station_.read([&](Desk& desk) {
    if (const auto cause = station_.stoppage(desk)) fail(Fault::full, "{}", *cause);
    read_files(desk, now);
  });
  for (Take& take : takes_) {
    if (!take.submission().records.empty()) commit(take);
  }
  if (committing_ == 0) end_round();
}

void HotFolder::read_files(Desk& desk, Milliseconds now) {
  const Milliseconds deadline = system_clock().uptime() + kReadingPerRound;
  if (!takes_.empty()) return takes_.front().read(deadline);

  std::shared_ptr<FormatOptions> options;
  std::size_t record_bytes = 0;
  std::uint64_t image_bytes = 0;
  for (const std::string& name : arrivals_.due(now)) {
    if (auto arrival = arrivals_.look_at(name, now)) {
      if (!options) {
        options = std::make_shared<FormatOptions>(station_.config().formats);
        options->rules = desk.rules;
      }
      if (arrival->image) image_bytes += arrival->image->stamp.size;
      Take& take = takes_.emplace_back(config_, shelves_, std::move(*arrival), desk.store, options);
      // It has time of its own, so that a small file is not left half read.
      take.read(system_clock().uptime() + kReadingPerRound);
      record_bytes += take.submission().records.size();
      if (take.state() == Take::State::reading) return;
    }
    if (takes_.size() == kFilesPerRound || record_bytes >= RecordBatch::kFullBytes ||
        image_bytes >= kImageBytesPerRound || system_clock().uptime() >= deadline) {
      return;
    }
  }
}

void HotFolder::commit(Take& take) {
  ++committing_;
  commits_.add(take.submission(), [this, &take](const std::exception* failure) {
    if (failure != nullptr) {
      commit_failure_ = failure->what();
    } else {
      take.committed();
      if (!take.submission().records.empty()) commit(take);
    }
    if (--committing_ == 0) schedule({}, &HotFolder::end_round);
  });
}

void HotFolder::end_round() {
  if (const auto failure = std::exchange(commit_failure_, std::nullopt))
    fail(Fault::system, "{}", *failure);
  std::vector<hotfolder::Bookmark> complete;
  takes_.remove_if([&](const Take& take) {
    if (take.state() == Take::State::complete) complete.push_back(take.bookmark());
    if (take.state() == Take::State::wants_more) arrivals_.await_more(take.bookmark().name);
    return take.state() != Take::State::reading;
  });
  if (!complete.empty()) {
    const hotfolder::Shelves::Result result = shelves_.shelve(complete);
    renew_watches();
    for (const hotfolder::Bookmark& file : complete) arrivals_.forget_if_gone(file.name);
    unsure_ = unsure_ || result.done + result.refused < complete.size();
    count(result);
  }
  const Milliseconds wait = arrivals_.next_time() - station_.clock().uptime();
  const bool busy = !takes_.empty() || wait <= Milliseconds{};
  schedule(busy ? Milliseconds{} : wait, &HotFolder::begin_round);
  idle_ = !busy;
}

void HotFolder::count(const hotfolder::Shelves::Result& result) {
  done_ += result.done;
  refused_ += result.refused;
  for (const std::string& name : result.changed)
    arrivals_.notice(name, FolderWatch::Change::written);
  if (!result.problem.empty()) complain(result.problem);
}

// Whatever failed is tried again within a sweep or two, so an older complaint is stale.
void HotFolder::complain(const std::string& problem) {
  if (problem != problem_ || station_.clock().uptime() >= problem_until_) {
    log(LogLevel::error, "hot_folder.failed",
        fmt::format("{}: {}", config_.path.native(), problem));
  }
  problem_ = problem;
  problem_until_ =
      station_.clock().uptime() + 2 * config_.sweep + config_.settle + std::chrono::seconds(1);
}

void HotFolder::report(JsonWriter& json) const {
  json.object()
      .text("path", config_.path.native())
      .number("done", done_)
      .number("refused", refused_);
  json.number("waiting", arrivals_.waiting());
  if (station_.clock().uptime() < problem_until_) json.text("problem", problem_);
  json.end_object();
}

HotFolders::HotFolders(EventLoop& loop, Station& station, CommitQueue& commits)
    : loop_(loop), station_(station), commits_(commits), retry_(loop) {
  refresh();
  station.reporters().emplace_back([this](JsonWriter& json) {
    if (folders_.empty()) return;
    json.array("hot_folders");
    for (const HotFolder& folder : folders_) folder.report(json);
    json.end_array();
  });
}

void HotFolders::refresh() {
  const std::vector<HotFolderConfig>& wanted = station_.config().hot_folders;
  const auto is_unwanted = [&](const HotFolder& folder) {
    return std::ranges::count(wanted, folder.config()) == 0;
  };
  folders_.remove_if(
      [&](const HotFolder& folder) { return is_unwanted(folder) && !folder.committing(); });
  if (std::ranges::any_of(folders_, is_unwanted)) return retry_.after({}, [this] { refresh(); });
  for (const HotFolderConfig& config : wanted) {
    if (std::ranges::count(folders_, config, &HotFolder::config) == 0)
      folders_.emplace_back(loop_, station_, commits_, config);
  }
}

}  // namespace redtag
