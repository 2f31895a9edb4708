#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "agent/protocol/envelope.hpp"
#include "platform/names.hpp"

// Commands and their results (docs/protocol.md). `sign` gives the bytes to publish; `from` throws
// Fault::malformed.
namespace redtag {

enum class CommandName {
  status,
  halt,
  resume,
  redrive,
  dismiss,
  close,
  set_rules,
  set_config,
  resync,
  verify,
  diagnose,
  trust_key,
  set_certificate,
  cancelled,
};
constexpr auto kCommandNames = names_for<CommandName>(
    "status", "halt", "resume", "redrive", "dismiss", "close", "set-rules", "set-config", "resync",
    "verify", "diagnose", "trust-key", "set-certificate", "cancelled");

// From the hub, on `command`. A station runs it only if `number` is one above its last command's.
struct SignedCommand {
  std::uint64_t number = 0;
  // Text, so that a name from a later release gets a result that says it is unknown.
  std::string name{};
  std::string issuer{};
  std::string reason{};
  // An object, or absent.
  Json args{};
  // If given, only the chain with this origin runs it: a replaced station counts from 1 again.
  std::string origin{};
  // The claim `jti`. It tells two like commands apart, and a station knows a repeat by it.
  std::string nonce{};

  std::string sign(std::string_view station, const PrivateKey& key) const;
  static SignedCommand from(const Envelope& envelope);
};

// `unexpected`: it did not run, because its number is not the next.
enum class CommandOutcome { done, failed, unexpected };
constexpr auto kCommandOutcomeNames = names_for<CommandOutcome>("done", "failed", "unexpected");

// What came of a command. As JSON it is the `result` of the journal's command event.
class CommandReply {
 public:
  static constexpr std::size_t kMaxRowBytes = std::size_t{256} * 1024;

  CommandOutcome outcome = CommandOutcome::done;
  std::string error;

  // `row` is a JSON object. Rows past kMaxRowBytes in all are only counted.
  void add_row(std::string_view row);
  const std::vector<std::string>& rows() const { return rows_; }
  std::uint64_t rows_omitted() const { return rows_omitted_; }

  // Adds the members `outcome`, `error`, `rows` and `rows_omitted`.
  void write(JsonWriter& json) const;
  std::string json() const;
  static CommandReply from(const Json& json);

  bool operator==(const CommandReply&) const = default;

 private:
  std::vector<std::string> rows_;
  std::size_t row_bytes_ = 0;
  std::uint64_t rows_omitted_ = 0;
};

// From a station, on `result`.
struct CommandResult {
  std::uint64_t number = 0;
  // Of the command that really ran under this number; when unexpected, of the one that did not.
  MessageHash command_hash{};
  std::uint64_t last_command = 0;
  CommandReply reply{};
  // Only in answer to a command that had already run under `number`: its own.
  std::string nonce{};

  std::string sign(std::string_view station, const PrivateKey& key) const;
  static CommandResult from(const Envelope& envelope);

  bool operator==(const CommandResult&) const = default;
};

}  // namespace redtag
