#include "agent/protocol/messages.hpp"
#include "agent/protocol/parts.hpp"
#include "tests/power/disk.hpp"
#include "tests/power/fuse.hpp"
#include "tests/power/rigs.hpp"
#include "tests/power/workload.hpp"

namespace redtag::testing {
namespace {

class HubRig {
 public:
  HubRig(std::string program, Dice& dice, Coverage& coverage)
      : program_(std::move(program)), dice_(dice), coverage_(coverage) {
    fleet_.stop_hub(SIGKILL);
    // What `init` and `enroll` made has to survive too.
    disk_.cut_power();
  }

  void live_and_cut() {
    ++coverage_[live()];
    disk_.cut_power();
    check();
    disk_.rewind();
  }

  void finish() {
    fleet_.start_hub();
    station_.start();
    work_.finish();
    station_.stop(SIGTERM);
    fleet_.stop_hub(SIGTERM);
    check();
    logbook_.require_all_that_was_reported();
    logbook_.require_all_that_was_insisted_on();
    const Path file = station_.folder().write("events", output_of(station_.command({"export"})));
    logbook_.read_export(file);
  }

 private:
  Arguments command(const Arguments& arguments) const {
    Arguments all{program_, "--dir", fleet_.hub_folder()};
    all.insert(all.end(), arguments.begin(), arguments.end());
    return all;
  }

  // Runs the hub until it is killed, and says at what kind of moment that was.
  std::string live() {
    Process hub(command({"run"}));
    if (dice_.one_in(6)) {
      Fuse(hub, dice_, start_time_, Fuse::Aim::by_the_clock).wait();
      return "while starting or recovering";
    }
    start_time_ = await_log(hub, "hub.connected");
    work_.choose_rules();
    station_.start();
    hear_acks();
    const std::uint64_t acked_before = acked_;
    work_.drop_file();
    const bool acks = eventually([&] {
      hear_acks();
      return acked_ > acked_before;
    });
    require(acks, "it acks nothing new: {}", hub.err());
    for (std::uint64_t left = dice_.below(20); left > 0; --left) work_.act();
    if (dice_.one_in(4)) sign_an_order();

    // As it closes the database, SQLite moves its log into it.
    const bool stopping = dice_.one_in(5);
    if (stopping) hub.signal(SIGTERM);
    const bool aimed = !stopping && !dice_.one_in(4);
    Fuse fuse(hub, dice_, Milliseconds(60), aimed ? Fuse::Aim::at_a_sync : Fuse::Aim::by_the_clock);
    for (int left = 30; left > 0 && !fuse.blown(); --left) work_.act();
    if (fuse.wait()) ++coverage_["just before or after a sync"];
    station_.stop(SIGKILL);
    return stopping ? "while stopping" : "under load";
  }

  void sign_an_order() {
    orders_.insert(
        Json::parse(output_of(command({"--json", "command", "s1", "status"})))["id"].number());
  }

  // A station stores an ack a little later than it gets it, so we listen for ourselves.
  void hear_acks() {
    while (const auto line = listener_.read_line(Milliseconds(0))) {
      const Envelope envelope = Envelope::open(*line, "s1", command_key_);
      if (is_a<Receipt>(envelope)) {
        const Receipt receipt = Receipt::from(envelope);
        if (receipt.whole) pages_.insert(PageHash{receipt.file});
      } else if (!is_a<Roll>(envelope)) {
        acked_ = std::max(acked_, number_of(Ack::from(envelope).held.sequence));
      }
    }
  }

  void check() {
    hear_acks();
    const auto ask = [&](Arguments arguments) {
      arguments.insert(arguments.begin(), {"--dir", fleet_.hub_folder()});
      return output_of(hub_command(arguments));
    };
    ask({"verify"});
    const Scratch exported;
    std::uint64_t held = 0;
    if (acked_ > 0) ask({"export", exported.path(), "--station", "s1"});
    for (const auto& file : std::filesystem::directory_iterator(exported.path())) {
      held = logbook_.read_export(file);
    }
    require(held >= std::max(acked_, logbook_.events()), "lost: it acked event {}, and has {}",
            acked_, held);
    if (held > acked_) ++coverage_["with a batch committed but not acked"];
    if (held > 0) logbook_.require_at_hub(fleet_);

    for (const PageHash& page : pages_) {
      const Path image = fleet_.hub_folder() / "pages" / page.hex();
      require(exists(image) && sha256_of_file(image) == page.digest, "lost: it acked page {}",
              page.hex());
    }
    if (std::exchange(pages_checked_, pages_.size()) < pages_.size())
      ++coverage_["after acking an image"];
    std::set<std::uint64_t> orders;
    for (const Json& order : rows_of(ask({"--json", "commands", "--all"})))
      orders.insert(order["id"].number());
    require(std::ranges::includes(orders, orders_), "lost: a command that was reported as queued");
  }

  Path key_file(const char* name) const { return station_.folder() / "keys" / name; }

  std::string program_;
  Dice& dice_;
  Coverage& coverage_;
  Scratch mount_point_;
  Disk disk_{mount_point_.path(), "data=ordered"};
  Fleet fleet_{"", mount_point_ / "hub"};
  Workload work_{fleet_, dice_};
  FleetStation& station_ = work_.station();
  Logbook& logbook_ = work_.logbook();
  PublicKey command_key_ = PublicKey::from_file(key_file("command.pub"));
  Process listener_{{"mosquitto_sub", "-h", "127.0.0.1", "-p", std::to_string(fleet_.port()),
                     "--cafile", key_file("ca.pem"), "--cert", key_file("station.pem"), "--key",
                     key_file("station.key"), "-t", "redtag/v1/s1/ack"}};
  std::chrono::microseconds start_time_ = Milliseconds(20);
  std::uint64_t acked_ = 0;
  std::set<PageHash> pages_;
  std::size_t pages_checked_ = 0;
  std::set<std::uint64_t> orders_;
};

}  // namespace

void cut_hub(std::uint64_t cuts, const std::string& program, Dice& dice, Coverage& coverage) {
  HubRig rig(program, dice, coverage);
  for (std::uint64_t cut = 0; cut < cuts; ++cut) rig.live_and_cut();
  rig.finish();
}

}  // namespace redtag::testing
