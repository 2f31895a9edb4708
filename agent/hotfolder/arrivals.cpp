#include "agent/hotfolder/arrivals.hpp"

#include <algorithm>

#include "agent/hotfolder/bookmark.hpp"
#include "platform/log.hpp"

namespace redtag::hotfolder {
namespace {

constexpr std::size_t kMaxWatched = 8192;
constexpr unsigned kNamesPerStep = 512;
// A writer seldom comes back to a file that has been shelved, and the shelves can be vast.
constexpr int kSweepsPerShelfSweep = 30;

}  // namespace

Arrivals::Watched* Arrivals::watch(const std::string& name) {
  return watched_.size() < kMaxWatched || watched_.contains(name) ? &watched_[name] : nullptr;
}

void Arrivals::notice(const std::string& name, FolderWatch::Change change) {
  using enum FolderWatch::Change;
  // Our own moves cause these.
  if (is_shelved(name) && change == renamed_in) return;
  const Role role = role_of(folder_, name);
  if (role == Role::records) {
    Watched* file = watch(name);
    if (file == nullptr) return;
    if (change == renamed_in) *file = {.renamed_in = true};
    if (change == written) file->renamed_in = false;
    file->next_look = {};
    file->awaits_more = false;
  } else if (role != Role::ignored && change != written && !is_shelved(name)) {
    for (const std::string& owner : records_names_for(name)) {
      std::error_code unreadable;
      if (exists(folder_.path / owner, unreadable)) notice(owner, closed);
    }
  }
}

bool Arrivals::sweep(Milliseconds now) {
  const bool begins = !sweeps_[0].names && now >= sweeps_[0].next_time;
  if (begins) waiting_ = std::exchange(found_waiting_, 0);
  for (Sweep& sweep : sweeps_) {
    if (!sweep.names && now >= sweep.next_time) begin(sweep, now);
    if (sweep.names) carry_on(sweep, now);
  }
  return begins;
}

void Arrivals::begin(Sweep& sweep, Milliseconds now) {
  sweep.next_time = now + folder_.sweep * (sweep.shelf.empty() ? 1 : kSweepsPerShelfSweep);
  sweep.staying = 0;
  const Path path = folder_.path / sweep.shelf;
  if (sweep.shelf.empty()) make_folder(path, 0770);
  if (is_directory(path)) sweep.names.emplace(path);
}

void Arrivals::carry_on(Sweep& sweep, Milliseconds now) {
  // Should listing fail, the sweep is over.
  std::filesystem::directory_iterator names = *sweep.names;
  sweep.names.reset();
  for (unsigned count = 0;
       count < kNamesPerStep && names != end(names) && watched_.size() < kMaxWatched;
       ++count, ++names) {
    const std::string name = std::string(sweep.shelf) + names->path().filename().native();
    if (role_of(folder_, name) == Role::records &&
        (sweep.shelf.empty() || differs_from_receipt(name))) {
      watched_[name].swept = true;
    } else {
      ++sweep.staying;
    }
  }
  if (names != end(names)) {
    sweep.names.emplace(names);
    return;
  }
  const auto rest = static_cast<std::int64_t>(sweep.shelf.empty() ? (sweep.staying + waiting_) / 4
                                                                  : sweep.staying * 2);
  sweep.next_time = std::max(sweep.next_time, now + Milliseconds(rest));
}

// A receipt is given its file's time, so that this need not read it.
bool Arrivals::differs_from_receipt(const std::string& name) const {
  const auto file = stamp_of(folder_.path / name);
  const auto receipt = stamp_of(folder_.path / (name + std::string(kReceipt)));
  return file && receipt && file->modified != receipt->modified;
}

std::vector<std::string> Arrivals::due(Milliseconds now) const {
  std::vector<std::pair<std::uint64_t, const std::string*>> order;
  for (const auto& [name, file] : watched_) {
    if (file.next_look <= now) order.emplace_back(file.stamp.modified, &name);
  }
  std::stable_sort(order.begin(), order.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  order.resize(std::min<std::size_t>(order.size(), 2 * kNamesPerStep));
  std::vector<std::string> names;
  names.reserve(order.size());
  for (const auto& each : order) names.push_back(*each.second);
  return names;
}

bool Arrivals::lacks_companion(const Arrival& arrival) const {
  return !is_shelved(arrival.name) && arrival.stamp.kind == FileStamp::Kind::file &&
         ((folder_.expect_images && !arrival.image) ||
          (!folder_.marker.empty() && !arrival.marker));
}

// An earlier file of this name went without an image. One that was here before this file may have
// come late for that one, and no page is better than the wrong page.
bool Arrivals::image_is_in_doubt(const Arrival& arrival) const {
  if (folder_.expect_images || is_shelved(arrival.name) || !arrival.image ||
      arrival.image->stamp.modified >= arrival.stamp.modified) {
    return false;
  }
  const auto earlier = read_receipt(folder_.path, std::string(kDone) + arrival.name);
  return earlier && earlier->page.empty();
}

std::optional<Arrival> Arrivals::look_at(const std::string& name, Milliseconds now) {
  // It is forgotten unless it is put back.
  auto node = watched_.extract(name);
  Watched& file = node.mapped();
  const auto stamp = stamp_of(folder_.path / name);
  if (!stamp || stamp->kind == FileStamp::Kind::folder) return std::nullopt;
  if (is_shelved(name)) {
    const auto receipt = read_receipt(folder_.path, name);
    if (stamp->kind != FileStamp::Kind::file || !receipt || receipt->stamp.same_content(*stamp))
      return std::nullopt;
  }

  Arrival arrival{name, *stamp, image_for(folder_, name)};
  if (!is_shelved(name)) arrival.marker = marker_for(folder_, name);
  const FileStamp image = arrival.image ? arrival.image->stamp : FileStamp{};
  if (image.size == 0 && folder_.expect_images) arrival.image.reset();
  if (lacks_companion(arrival)) {
    found_waiting_ += file.swept ? 1U : 0U;
    return std::nullopt;
  }
  if (file.stamp != *stamp || file.image != image) {
    const bool first_look = file.stamp == FileStamp{};
    file = {*stamp, image, now, now, file.renamed_in && (first_look || file.stamp == *stamp)};
  }

  // An older marker was left by an earlier file of this name.
  const bool marked =
      arrival.marker && arrival.marker->stamp.modified >= std::max(stamp->modified, image.modified);
  if (marked && !std::exchange(file.marked, true)) file.awaits_more = false;
  const Milliseconds settled = file.still_since + folder_.settle;
  arrival.declared = marked || file.renamed_in;
  arrival.overdue = now >= std::max(settled, file.still_since + folder_.unfinished);
  // A rename says nothing of the image.
  const bool still = now >= settled || marked || (file.renamed_in && !arrival.image);
  const bool ready = arrival.overdue || (still && !file.awaits_more);
  file.next_look = still ? now + folder_.sweep : settled;
  watched_.insert(std::move(node));
  if (!ready) return std::nullopt;
  if (image_is_in_doubt(arrival)) {
    log(LogLevel::warning, "hot_folder.image_in_doubt",
        fmt::format("{} may be the page of an earlier {}, so it is not used; set expect_images",
                    (folder_.path / arrival.image->name).native(), name));
    arrival.image.reset();
  }
  return arrival;
}

void Arrivals::await_more(const std::string& name) {
  Watched* file = watch(name);
  // Unless something has been noticed since it was looked at.
  if (file != nullptr && file->next_look != Milliseconds{}) file->awaits_more = true;
}

void Arrivals::forget_if_gone(const std::string& name) {
  if (!stamp_of(folder_.path / name)) watched_.erase(name);
}

Milliseconds Arrivals::next_time() const {
  Milliseconds next = Milliseconds::max();
  for (const Sweep& sweep : sweeps_) {
    if (!sweep.names) {
      next = std::min(next, sweep.next_time);
    } else if (watched_.size() < kMaxWatched) {
      return {};
    }
  }
  for (const auto& [name, file] : watched_) next = std::min(next, file.next_look);
  return next;
}

}  // namespace redtag::hotfolder
