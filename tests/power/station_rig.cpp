#include "tests/power/disk.hpp"
#include "tests/power/fuse.hpp"
#include "tests/power/rigs.hpp"
#include "tests/power/workload.hpp"

namespace redtag::testing {
namespace {

bool file_holds(const Path& file, std::string_view bytes) {
  return exists(file) && read_file(file, 1U << 20U) == bytes;
}

class StationRig {
 public:
  StationRig(std::string program, Dice& dice, Coverage& coverage)
      : program_(std::move(program)), dice_(dice), coverage_(coverage) {}

  void live_and_cut(bool first) {
    // The next life then finds things done that are not yet on the disk.
    if (!first && dice_.one_in(5)) {
      live(false);
      ++coverage_["after a kill that lost nothing"];
    }
    ++coverage_[live(first)];
    if (at_a_sync_) ++coverage_["just before or after a sync"];
    data_.cut_power();
    scans_.cut_power();
    check();
    data_.rewind();
  }

  void finish() {
    station_.start();
    work_.finish();
    require(station_.stop(SIGTERM).status == 0, "the agent did not stop cleanly");
    check();
    logbook_.require_all_that_was_insisted_on();
    require_tidy_folders();
    // Freeing may have carried entries forward after the last ack.
    station_.start();
    work_.finish();
    station_.stop(SIGTERM);
    check();
    read_hub();
    logbook_.require_at_hub(fleet_);
    output_of(hub_command({"--dir", fleet_.hub_folder(), "verify"}));
  }

 private:
  Arguments command(const Arguments& arguments) const {
    Arguments all = station_.command(arguments);
    all.front() = program_;
    return all;
  }

  Fuse::Aim any_aim() { return dice_.one_in(4) ? Fuse::Aim::by_the_clock : Fuse::Aim::at_a_sync; }

  // Runs the station until it is killed, and says at what kind of moment that was.
  std::string live(bool first) {
    work_.choose_rules();
    if (first || dice_.one_in(5)) return start_only();
    return dice_.one_in(10) ? submit_alone() : serve();
  }

  std::string start_only() {
    // More than the hot folder syncs one by one.
    if (dice_.one_in(8)) {
      for (int file = 0; file < 18; ++file) work_.drop_file();
    }
    Process agent(command({"run"}));
    Fuse fuse(agent, dice_, 2 * start_time_, any_aim());
    at_a_sync_ = fuse.wait();
    return "while starting or recovering";
  }

  std::string submit_alone() {
    const std::string job = work_.new_job(false);
    Delivery& delivery = logbook_.deliveries.at(job);
    Process submit(command({"submit", "--json", "--job", job, "-"}));
    // The leak checker fails in a traced program, and this one may end by itself.
    Fuse fuse(submit, dice_, 2 * start_time_, Fuse::Aim::by_the_clock);
    for (const std::string& record : delivery.records) {
      submit.write(record + '\n');
      const auto verdict = submit.read_line();
      if (!verdict) break;
      delivery.reported.push_back(Json::parse(*verdict)["verdict"].text());
    }
    at_a_sync_ = fuse.wait();
    return "in `submit` with no agent";
  }

  std::string serve() {
    Process agent(command({"run"}));
    start_time_ = await_log(agent, "agent.started");
    for (std::uint64_t left = dice_.below(30); left > 0; --left) work_.act();
    Fuse fuse(agent, dice_, Milliseconds(30), any_aim());
    for (int left = 15; left > 0 && !fuse.blown(); --left) work_.act();
    at_a_sync_ = fuse.wait();
    return "under load";
  }

  void check() {
    const bool gate_open = file_holds(station_.data() / "gate", "scan\n");
    const Path store = station_.data() / "data.mdb";
    if (exists(store) && file_size(store) > 0) check_store(gate_open);
    logbook_.require_all_that_was_reported();
    for (const auto& [job, delivery] : logbook_.deliveries) {
      if (!delivery.image.empty()) check_file(job, delivery);
      if (delivery.insisted_on && delivery.image.empty() &&
          delivery.reported.size() < delivery.journalled.size()) {
        ++coverage_["with a request taken but not answered"];
      }
    }
  }

  void check_store(bool gate_open) {
    const Json verified = Json::parse(output_of(station_.command({"--json", "verify"})));
    const Json status = Json::parse(output_of(station_.command({"--json", "status"})));
    require(!gate_open || !status["halt"]["id"], "the gate is open during a halt");
    const std::uint64_t anchor = status["anchor"].number();
    if (anchor > logbook_.events()) read_hub();
    const Path file = station_.folder().write("events", output_of(station_.command({"export"})));
    logbook_.read_export(file);
    require(verified["sequence"].number() == logbook_.events(), "lost: events after {} of {}",
            verified["sequence"].number(), logbook_.events());
    logbook_.require_counts(verified);
    if (std::exchange(anchor_, anchor) < anchor) ++coverage_["after freeing"];
    if (status["held"].number() > 0) ++coverage_["with records held"];
  }

  void read_hub() {
    const Scratch folder;
    output_of(
        hub_command({"--dir", fleet_.hub_folder(), "export", folder.path(), "--station", "s1"}));
    for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
      logbook_.read_export(file);
    }
  }

  void check_file(const std::string& job, const Delivery& file) {
    const Path done = work_.scans() / "done";
    const bool waiting = file_holds(work_.scans() / (job + ".jsonl"), file.text());
    const bool whole = file.journalled.size() == file.records.size();
    require(waiting || (whole && file_holds(done / (job + ".jsonl"), file.text())),
            "lost: {} is gone without its records", job);
    if (waiting && whole) ++coverage_["with a file taken but not moved"];

    const std::string hash = Hash<Delivery>{sha256({file.image})}.hex();
    const bool kept = file_holds(station_.data() / "pages/waiting" / hash, file.image) ||
                      file_holds(station_.data() / "pages/acked" / hash, file.image) ||
                      file_holds(fleet_.hub_folder() / "pages" / hash, file.image);
    const bool needed = std::ranges::any_of(file.journalled, [&](const std::string& verdict) {
      return work_.keeps_all_pages() || verdict == "quarantined" || verdict == "held";
    });
    require(kept || !needed, "lost: the copy of the image of {}", job);
    require((kept && work_.keeps_all_pages()) ||
                file_holds(work_.scans() / (job + ".png"), file.image) ||
                file_holds(done / (job + ".png"), file.image),
            "lost: the image of {}", job);
  }

  // Each file has one true receipt, and the cuts have left nothing lying about.
  void require_tidy_folders() const {
    std::set<std::string> expected;
    for (const auto& [job, file] : logbook_.deliveries) {
      if (file.image.empty()) continue;
      expected.insert({job + ".jsonl", job + ".jsonl.receipt", job + ".png"});
      const Path receipt = work_.scans() / "done" / (job + ".jsonl.receipt");
      require(
          exists(receipt) && file_size(receipt) > 0 &&
              Json::parse(read_file(receipt, 1U << 20U))["records"].number() == file.records.size(),
          "{} has no true receipt", job);
    }
    for (const auto& file : std::filesystem::recursive_directory_iterator(work_.scans())) {
      require(file.is_directory() || expected.contains(file.path().filename()),
              "{} was left behind", file.path().native());
    }
    for (const auto& file : std::filesystem::recursive_directory_iterator(station_.data())) {
      require(file.path().extension() != ".tmp", "{} was left behind", file.path().native());
    }
  }

  // The second kind of ext4 does not write a file's bytes before its name.
  std::string mount_options() {
    return dice_.one_in(2) ? "data=ordered" : "data=writeback,noauto_da_alloc";
  }

  std::string program_;
  Dice& dice_;
  Coverage& coverage_;
  Fleet fleet_;
  Workload work_{fleet_, dice_};
  FleetStation& station_ = work_.station();
  Logbook& logbook_ = work_.logbook();
  // On one disk, each sync of the store would also save the hot folder's moves.
  Disk data_{station_.data(), mount_options()};
  Disk scans_{work_.scans(), mount_options()};
  std::chrono::microseconds start_time_ = Milliseconds(20);
  std::uint64_t anchor_ = 0;
  bool at_a_sync_ = false;
};

}  // namespace

void cut_station(std::uint64_t cuts, const std::string& program, Dice& dice, Coverage& coverage) {
  StationRig rig(program, dice, coverage);
  for (std::uint64_t cut = 0; cut < cuts; ++cut) rig.live_and_cut(cut == 0);
  rig.finish();
}

}  // namespace redtag::testing
