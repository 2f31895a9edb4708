#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace redtag {

// Why an operation did not happen. A bad record is never one of these: it is a verdict.
enum class Fault {
  usage,      // wrong arguments or configuration
  not_found,  // the thing named does not exist
  refused,    // understood, but not allowed now
  malformed,  // a message or file is not what its format says
  full,       // out of quota or disk
  damaged,    // stored data fails its checks
  newer,      // written by a later release
  system,     // the operating system or a library failed
};

std::string_view name_of(Fault fault);
Fault fault_named(std::string_view name);

// 2 for wrong usage or configuration, otherwise 1.
int exit_status_of(Fault fault);

class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <typename... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fault, fmt::format(message, std::forward<Args>(args)...));
}

// Throws "<action>: <the text of error_number>". A full disk is Fault::full.
[[noreturn]] void fail_system(std::string_view action, int error_number);

// Runs `work`, putting "<context>: " before the message of any Error that it throws.
template <typename Work>
decltype(auto) in_context(std::string_view context, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    fail(error.fault(), "{}: {}", context, error.what());
  }
}

}  // namespace redtag
