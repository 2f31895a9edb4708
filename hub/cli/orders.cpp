#include "hub/cli/orders.hpp"

#include <fmt/format.h>

#include "hub/books/quarantine.hpp"
#include "hub/commands/command_queue.hpp"
#include "hub/decisions/decisions.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

using AddArguments = std::function<void(JsonWriter&, const EnrolledStation&)>;

struct Order {
  CommandName name;
  bool needs_reason;
  // Those of kOrderOptions that it takes.
  std::vector<std::string_view> options;
  AddArguments (*arguments)(Office&);
};

constexpr std::array<std::string_view, 6> kOrderOptions{"key",     "record",      "all",
                                                        "halt-id", "ignore-rate", "settings"};

AddArguments no_arguments(Office& /*office*/) {
  return [](JsonWriter&, const EnrolledStation&) {};
}

AddArguments resume_arguments(Office& office) {
  const std::string given = office.arguments.text("halt-id");
  const std::uint64_t ignore_rate = office.arguments.number("ignore-rate").value_or(0);
  return [=](JsonWriter& json, const EnrolledStation& station) {
    const std::optional<Halt>& halt = station.tally.halt;
    const std::string seen = halt ? halt->id : std::string(kNoHalt);
    json.text("halt_id", given.empty() ? seen : given).number("ignore_rate", ignore_rate);
  };
}

// A whole key may be of an entry that the hub has not heard of yet.
std::string key_in(Office& office) {
  const std::string key = office.arguments.text("key");
  if (key.empty()) fail(Fault::usage, "name the entry with --key");
  const auto whole = QuarantineKey::parse(key);
  return (whole ? *whole : entry_named(office.hub.database, key).key).hex();
}

AddArguments dismiss_arguments(Office& office) {
  return
      [key = key_in(office)](JsonWriter& json, const EnrolledStation&) { json.text("key", key); };
}

AddArguments redrive_arguments(Office& office) {
  const Arguments& arguments = office.arguments;
  if (arguments.has("all") && !arguments.has("key") && !arguments.has("record")) {
    return [](JsonWriter& json, const EnrolledStation&) { json.flag("all", true); };
  }
  if (arguments.has("all") || !arguments.has("record")) {
    fail(Fault::usage, "give either --key and --record, or --all");
  }
  const CorrectionText file = correction_in(arguments.text("record"));
  std::string lines;
  for (const Record& record : file.records()) lines.append(record.json()).append("\n");
  return [key = key_in(office), lines](JsonWriter& json, const EnrolledStation&) {
    json.text("key", key).bytes("record", lines);
  };
}

AddArguments config_arguments(Office& office) {
  if (!office.arguments.has("settings")) fail(Fault::usage, "give the settings with --settings");
  const Json settings = in_context("--settings", [&] {
    Json json = Json::parse(office.arguments.text("settings"), Fault::usage);
    json.allow_only({"halt", "poison_limit", "log_level"});
    Policy{}.with(json);
    if (json["log_level"]) log_level_named(json["log_level"].text());
    return json;
  });
  return [settings](JsonWriter& json, const EnrolledStation&) {
    for (const Json& member : settings.members()) json.raw(member.key(), member.print());
  };
}

const Order& order_named(const std::string& name) {
  static const std::vector<Order> kOrders{
      {CommandName::status, false, {}, no_arguments},
      {CommandName::halt, true, {}, no_arguments},
      {CommandName::resume, true, {"halt-id", "ignore-rate"}, resume_arguments},
      {CommandName::redrive, false, {"key", "record", "all"}, redrive_arguments},
      {CommandName::dismiss, true, {"key"}, dismiss_arguments},
      {CommandName::set_config, false, {"settings"}, config_arguments},
      {CommandName::resync, false, {}, no_arguments},
      {CommandName::verify, false, {}, no_arguments},
      {CommandName::diagnose, false, {}, no_arguments},
  };
  std::vector<std::string_view> names;
  for (const Order& order : kOrders) {
    if (names.emplace_back(kCommandNames.of(order.name)) == name) return order;
  }
  fail(Fault::usage,
       "\"{}\" is not one of {}; the hub sends the others for `rules push`, `redrive`, `dismiss`, "
       "`renew` and `rotate-key`",
       shortened(name, 80), fmt::join(names, ", "));
}

}  // namespace

std::vector<std::uint64_t> queue_order(Office& office, const std::string& target,
                                       const std::string& name) {
  const Order& order = order_named(name);
  require_signature(office.signature(), order.needs_reason);
  for (const std::string_view option : kOrderOptions) {
    if (office.arguments.has(option) && std::ranges::count(order.options, option) == 0) {
      fail(Fault::usage, "{} does not take --{}", name, option);
    }
  }
  const AddArguments add = order.arguments(office);

  std::vector<std::uint64_t> queued;
  Trail::write(office.hub, [&](Trail& trail) {
    for (const EnrolledStation& station : stations_named(office.hub.database, target)) {
      queued.push_back(queue_command(office.hub, trail, station.id, order.name, office.signature(),
                                     [&](JsonWriter& json) { add(json, station); }));
    }
  });
  return queued;
}

}  // namespace redtag::hub
