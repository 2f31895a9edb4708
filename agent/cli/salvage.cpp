#include "agent/salvage/salvage.hpp"

#include <thread>

#include "agent/api/store_lock.hpp"
#include "agent/cli/commands.hpp"
#include "agent/station/damage.hpp"
#include "agent/terminal/views.hpp"

namespace redtag {
namespace {

// An agent that has met damage sees its interlock through before it lets go.
constexpr Milliseconds kTimeToLetGo = std::chrono::minutes(2);
constexpr Milliseconds kBetweenAsking{20};

std::string view_loss(const Json& loss) {
  std::string text =
      fmt::format("Lost     events {} to {}", loss["first"].number(), loss["last"].number());
  if (loss["after"]) text += ", from " + shown(loss["after"]);
  if (loss["before"]) text += ", until " + shown(loss["before"]);
  return text + (loss["at_hub"].flag_or() ? "; the hub has them\n"
                                          : "; unless the hub has them, scan those pages again\n");
}

std::string view_salvaged(std::string_view line) {
  const Json row = Json::parse(line);
  if (!row["salvaged"].flag_or()) return "The store is sound, so there is nothing to salvage.\n";
  std::string text =
      fmt::format("Salvaged {}. The store goes on as the new journal {}.\n",
                  counted(row["events"].number(), "event"), short_key(row["journal"]));
  text += fmt::format("Records  {} received", with_commas(row["received"].number()));
  if (row["received_before"])
    text += ", of " + with_commas(row["received_before"].number()) + " before";
  text += '\n';
  for (const Json& loss : row["lost"].elements()) text += view_loss(loss);
  if (!row["end_certain"].flag_or()) {
    text += fmt::format("Unknown  whether there were events after {}\n", row["sequence"].number());
  } else if (row["lost_events"].number() == 0) {
    text += "Lost     no event\n";
  }
  if (row["notes_lost"].flag_or()) {
    text +=
        "Lost     any keys that the hub renewed, request ids, and how far a hot folder's file was "
        "read\n";
  }
  if (row["kept"]) text += "Kept     " + shown(row["kept"]) + '\n';
  return text + "Report   " + shown(row["report"]) + '\n';
}

bool is_sound(Console& console) {
  // Only a write meets damage to LMDB's list of free pages, so `verify` would pass.
  if (noted_damage(console.client.config().data)) return false;
  try {
    console.client.perform("verify", "{}", [&](const Page& page) {
      console.output.progress("verify", page.done, page.total);
    });
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::damaged) throw;
    return false;
  }
}

// Nothing if the store is sound, as it is once another salvage has had its turn.
std::optional<std::string> salvage_if_damaged(Console& console) {
  const Config& config = console.client.config();
  const Milliseconds deadline = system_clock().uptime() + kTimeToLetGo;
  for (; system_clock().uptime() < deadline; std::this_thread::sleep_for(kBetweenAsking)) {
    const std::string version = version_of_store(config.data);
    if (is_sound(console)) return std::nullopt;
    const StoreLock lock(config.data);
    if (lock.agent() || version != version_of_store(config.data)) continue;
    return in_context("cannot salvage the store", [&] {
      return salvage_store(config, system_clock(), console.arguments.by(),
                           [&](std::string_view what, std::uint64_t done, std::uint64_t total) {
                             console.output.progress(what, done, total);
                           });
    });
  }
  fail(Fault::refused, "the agent does not let go of {}; stop it first", config.data.native());
}

}  // namespace

int run_salvage(const Arguments& arguments) {
  Console console(arguments);
  console.output.rows(salvage_if_damaged(console).value_or("{\"salvaged\":false}\n"),
                      view_salvaged);
  warn_if_halted(console);
  return kExitDone;
}

}  // namespace redtag
