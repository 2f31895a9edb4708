#include "agent/protocol/commands.hpp"

namespace redtag {

std::string SignedCommand::sign(std::string_view station, const PrivateKey& key) const {
  return sign_envelope("command", station, key, [&](JsonWriter& json) {
    json.text_if_any("jti", nonce).text_if_any("origin", origin);
    json.number("number", number).text("name", name);
    json.text("issuer", issuer).text("reason", reason).raw("args", args ? args.print() : "{}");
  });
}

SignedCommand SignedCommand::from(const Envelope& envelope) {
  const Json& claims = envelope.claims_of("command");
  const Json args = claims["args"];
  if (args && !args.is_object()) args.reject("must be an object");
  return {.number = claims["number"].number(1),
          .name = claims["name"].text(),
          .issuer = claims["issuer"].text(),
          .reason = claims["reason"].text_or(),
          .args = args,
          .origin = claims["origin"].text_or(),
          .nonce = claims["jti"].text_or()};
}

void CommandReply::add_row(std::string_view row) {
  row = trimmed(row);
  if (rows_omitted_ > 0 || row_bytes_ + row.size() > kMaxRowBytes) {
    ++rows_omitted_;
    return;
  }
  row_bytes_ += row.size();
  rows_.emplace_back(row);
}

void CommandReply::write(JsonWriter& json) const {
  json.text("outcome", kCommandOutcomeNames.of(outcome)).text_if_any("error", error).array("rows");
  for (const std::string& row : rows_) json.raw({}, row);
  json.end_array();
  if (rows_omitted_ > 0) json.number("rows_omitted", rows_omitted_);
}

std::string CommandReply::json() const {
  return json_object([this](JsonWriter& json) { write(json); });
}

CommandReply CommandReply::from(const Json& json) {
  const auto outcome = kCommandOutcomeNames.find(json["outcome"].text());
  if (!outcome) json["outcome"].reject("must be done, failed or unexpected");
  CommandReply reply;
  reply.outcome = *outcome;
  reply.error = json["error"].text_or();
  for (const Json& row : json["rows"].elements()) {
    if (!row.is_object()) row.reject("must be an object");
    reply.add_row(row.print());
  }
  reply.rows_omitted_ += json["rows_omitted"].number_or(0);
  return reply;
}

std::string CommandResult::sign(std::string_view station, const PrivateKey& key) const {
  return sign_envelope("result", station, key, [&](JsonWriter& json) {
    json.number("number", number).text("command_hash", command_hash.hex());
    reply.write(json.number("last_command", last_command).text_if_any("jti", nonce));
  });
}

CommandResult CommandResult::from(const Envelope& envelope) {
  const Json& claims = envelope.claims_of("result");
  return {.number = claims["number"].number(1),
          .command_hash = claims["command_hash"].hash<MessageHash>(),
          .last_command = claims["last_command"].number(),
          .reply = CommandReply::from(claims),
          .nonce = claims["jti"].text_or()};
}

}  // namespace redtag
