#include "hub/books/quarantine.hpp"
#include "hub/commands/command_queue.hpp"
#include "hub/console/routes.hpp"
#include "hub/decisions/decisions.hpp"
#include "hub/oversight/alerts.hpp"
#include "hub/queries/console_queries.hpp"
#include "hub/queries/reports.hpp"
#include "hub/trust/users.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kMaxRecordsInCall = 1000;
constexpr int kInvalidStatus = 422;

// Records come as text, so that they are judged and kept byte for byte.
class GivenRecords {
 public:
  explicit GivenRecords(std::vector<std::string> texts) : texts_(std::move(texts)) {
    std::size_t bytes = 0;
    for (const std::string& text : texts_) {
      bytes += text.size();
      records_.push_back({.line = records_.size() + 1, .payload = trimmed(text)});
    }
    if (records_.empty() || records_.size() > kMaxRecordsInCall || bytes > kMaxRecordBytes) {
      fail(Fault::usage, "give 1 to {} records, of at most 1 MiB together", kMaxRecordsInCall);
    }
  }

  std::span<const Record> all() const { return records_; }

 private:
  std::vector<std::string> texts_;
  std::vector<Record> records_;
};

// `decide` gives one row, and returns false if the record was invalid.
HttpResponse decision_response(const std::function<bool(const Rows&)>& decide) {
  bool valid = true;
  HttpResponse response = json_response(
      [&](JsonWriter& json) { valid = decide([&](const Fill& fill) { fill(json); }); });
  if (!valid) response.status = kInvalidStatus;
  return response;
}

// The check and the decision share a transaction, so of two people only one can pass.
HttpResponse decide_on_version(Hub& hub, const Call& call,
                               const std::function<bool(const Rows&)>& decide) {
  const std::string seen = call.body["version"].text();
  HttpResponse response;
  hub.database.write([&] {
    const FleetEntry entry = entry_named(hub.database, call.id);
    if (entry_version(hub.database, entry) != seen) {
      throw Refusal(409, "stale",
                    fmt::format("the entry has changed since you read it, and is now {}; nothing "
                                "of yours was saved",
                                kEntryStateNames.of(entry.state)));
    }
    response = decision_response(decide);
  });
  return response;
}

HttpResponse post_check(Hub& hub, const Call& call) {
  call.body.allow_only({"records"});
  const GivenRecords records(call.body["records"].texts());
  return json_response(
      [&](JsonWriter& json) { check_correction(hub, call.id, records.all(), json); });
}

HttpResponse post_correction(Hub& hub, const Call& call) {
  call.body.allow_only({"version", "records", "reason"});
  const GivenRecords records(call.body["records"].texts());
  return decide_on_version(hub, call, [&](const Rows& rows) {
    return redrive(hub, call.id, records.all(), {{call.user.name, call.reason(false)}}, rows);
  });
}

template <void (*Decide)(Hub&, std::string_view, const Signature&, const Rows&)>
HttpResponse post_with_reason(Hub& hub, const Call& call) {
  call.body.allow_only({"version", "reason"});
  return decide_on_version(hub, call, [&](const Rows& rows) {
    Decide(hub, call.id, {call.user.name, call.reason()}, rows);
    return true;
  });
}

HttpResponse post_settlement(Hub& hub, const Call& call) {
  call.body.allow_only({"version", "correction", "reason"});
  return decide_on_version(hub, call, [&](const Rows& rows) {
    settle(hub, call.id, call.body["correction"].number(1), {call.user.name, call.reason()}, rows);
    return true;
  });
}

HttpResponse post_redrive_all(Hub& hub, const Call& call) {
  call.body.allow_only({"dry_run", "reason"});
  if (!call.body["dry_run"]) fail(Fault::usage, "dry_run must be true or false");
  const bool dry_run = call.body["dry_run"].flag_or();
  return json_response([&](JsonWriter& json) {
    std::uint64_t tried = 0;
    std::uint64_t passed = 0;
    json.flag("dry_run", dry_run).array("first_passed");
    redrive_all(hub, dry_run, {{call.user.name, call.reason(false)}}, [&](const Fill& fill) {
      const std::string row = json_object(fill);
      ++tried;
      if (Json::parse(row)["outcome"].text() != "committed") return;
      if (++passed <= kRowsOnAPage) json.raw({}, row);
    });
    json.end_array().number("tried", tried).number("passed", passed);
  });
}

HttpResponse post_amendment(Hub& hub, const Call& call) {
  call.body.allow_only({"record", "reason"});
  const GivenRecords record({call.body["record"].text()});
  return decision_response([&](const Rows& rows) {
    return supersede(hub, call.id_number(), record.all().front(), {{call.user.name, call.reason()}},
                     rows);
  });
}

template <Standing Wanted>
HttpResponse post_standing(Hub& hub, const Call& call) {
  call.body.allow_only({"reason"});
  return decision_response([&](const Rows& rows) {
    set_standing(hub, call.id_number(), Wanted, {call.user.name, call.reason()}, rows);
    return true;
  });
}

// It names the halt that the person saw, so that it cannot lift one that came since.
HttpResponse post_resume(Hub& hub, const Call& call) {
  call.body.allow_only({"halt_id", "ignore_rate", "reason"});
  const std::string halt_id = call.body["halt_id"].text();
  std::uint64_t id = 0;
  Trail::write(hub, [&](Trail& trail) {
    const EnrolledStation station = hub.database.stations.at(call.id);
    if (station.revoked) fail(Fault::refused, "station {} is revoked", station.id);
    if (!station.tally.halt || station.tally.halt->id != halt_id) {
      throw Refusal(409, "stale", fmt::format("{} is no longer in that halt", station.id));
    }
    id = queue_command(hub, trail, station.id, CommandName::resume, {call.user.name, call.reason()},
                       [&](JsonWriter& json) {
                         json.text("halt_id", halt_id);
                         json.number("ignore_rate", call.body["ignore_rate"].number_or(0));
                       });
  });
  return json_response(
      [&](JsonWriter& json) { report_command(json, hub.database.commands.at(id)); }, 202);
}

HttpResponse post_acknowledgement(Hub& hub, const Call& call) {
  call.body.allow_only({"id", "reason"});
  acknowledge_alert(hub, call.body["id"].text(), {call.user.name, call.reason()});
  return json_response([](JsonWriter& json) { json.text("outcome", "acknowledged"); });
}

HttpResponse post_user(Hub& hub, const Call& call) {
  call.body.allow_only({"name", "role"});
  const std::string password = generate_password();
  add_user(hub, call.body["name"].text(), role_named(call.body["role"].text()), password,
           {call.user.name});
  return json_response([&](JsonWriter& json) { json.text("password", password); }, 201);
}

HttpResponse post_user_removal(Hub& hub, const Call& call) {
  call.body.allow_only({"name"});
  const std::string name = call.body["name"].text();
  if (lower_case(name) == lower_case(call.user.name)) {
    fail(Fault::refused, "another admin must remove you");
  }
  remove_user(hub, name, {call.user.name});
  return json_response([](JsonWriter& json) { json.text("outcome", "removed"); });
}

}  // namespace

std::vector<Route> decision_routes() {
  return {
      {"POST", "/api/v1/entries/{key}/check", Role::viewer, post_check},
      {"POST", "/api/v1/entries/{key}/correct", Role::engineer, post_correction},
      {"POST", "/api/v1/entries/{key}/dismiss", Role::engineer, post_with_reason<dismiss>},
      {"POST", "/api/v1/entries/{key}/accept", Role::engineer, post_with_reason<accept_as_written>},
      {"POST", "/api/v1/entries/{key}/settle", Role::engineer, post_settlement},
      {"POST", "/api/v1/redrive", Role::engineer, post_redrive_all, {}, Lane::long_jobs},
      {"POST", "/api/v1/lines/{line}/amend", Role::engineer, post_amendment},
      {"POST", "/api/v1/lines/{line}/recall", Role::engineer, post_standing<Standing::recalled>},
      {"POST", "/api/v1/lines/{line}/restore", Role::engineer, post_standing<Standing::live>},
      {"POST", "/api/v1/stations/{id}/resume", Role::engineer, post_resume},
      {"POST", "/api/v1/alerts/acknowledge", Role::engineer, post_acknowledgement},
      {"POST", "/api/v1/users", Role::admin, post_user, {}, Lane::passwords},
      {"POST", "/api/v1/users/remove", Role::admin, post_user_removal},
  };
}

}  // namespace redtag::hub
