#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/hotfolder/names.hpp"

namespace redtag::hotfolder {

// A file that is ready to be read.
struct Arrival {
  std::string name{};
  FileStamp stamp{};
  std::optional<Companion> image{};
  std::optional<Companion> marker{};
  // Its writer has said that it is finished, by a rename or a marker.
  bool declared = false;
  // It has been still for so long that it is taken as it is.
  bool overdue = false;
};

// Decides when the files of a hot folder are ready. It keeps only so many in mind, and the sweep
// brings more as those leave. Times are uptime, because a share's clock cannot be trusted.
class Arrivals {
 public:
  explicit Arrivals(const HotFolderConfig& folder) : folder_(folder) {}

  void notice(const std::string& name, FolderWatch::Change change);
  // Lists some more names, if a sweep is due or under way. Returns whether one has just begun.
  bool sweep(Milliseconds now);

  // The names to look at now, oldest file first.
  std::vector<std::string> due(Milliseconds now) const;
  std::optional<Arrival> look_at(const std::string& name, Milliseconds now);
  // It seems unfinished: it is ready again once it changes, is declared finished or is overdue.
  void await_more(const std::string& name);
  void forget_if_gone(const std::string& name);

  // When there is next something to do.
  Milliseconds next_time() const;
  // How many files lacked their image or marker in the last whole sweep.
  std::uint64_t waiting() const { return waiting_; }

 private:
  struct Watched {
    FileStamp stamp{};
    FileStamp image{};
    Milliseconds still_since{};
    Milliseconds next_look{};
    bool renamed_in = false;
    bool marked = false;
    bool awaits_more = false;
    bool swept = false;
  };

  struct Sweep {
    std::string_view shelf;
    // Set while it is under way.
    std::optional<std::filesystem::directory_iterator> names{};
    Milliseconds next_time{};
    // Names that will be there next time too, which make it worth waiting longer.
    std::uint64_t staying = 0;
  };

  Watched* watch(const std::string& name);
  void begin(Sweep& sweep, Milliseconds now);
  void carry_on(Sweep& sweep, Milliseconds now);
  bool differs_from_receipt(const std::string& name) const;
  bool lacks_companion(const Arrival& arrival) const;
  bool image_is_in_doubt(const Arrival& arrival) const;

  const HotFolderConfig& folder_;
  std::map<std::string, Watched> watched_;
  std::array<Sweep, 3> sweeps_{{{""}, {kDone}, {kRefused}}};
  std::uint64_t waiting_ = 0;
  std::uint64_t found_waiting_ = 0;
};

}  // namespace redtag::hotfolder
