#include "platform/error.hpp"

#include <cerrno>
#include <system_error>

#include "platform/names.hpp"

namespace redtag {
namespace {

constexpr auto kFaultNames = names_for<Fault>("usage", "not_found", "refused", "malformed", "full",
                                              "damaged", "newer", "system");

}  // namespace

std::string_view name_of(Fault fault) { return kFaultNames.of(fault); }

Fault fault_named(std::string_view name) { return kFaultNames.find(name).value_or(Fault::system); }

int exit_status_of(Fault fault) { return fault == Fault::usage ? 2 : 1; }

void fail_system(std::string_view action, int error_number) {
  Fault fault = Fault::system;
  if (error_number == ENOSPC || error_number == EDQUOT) fault = Fault::full;
  if (error_number == ENOENT) fault = Fault::not_found;
  fail(fault, "{}: {}", action, std::generic_category().message(error_number));
}

}  // namespace redtag
