#include "agent/operations/operation.hpp"

#include <algorithm>
#include <set>

#include "agent/operations/steps.hpp"

namespace redtag {
namespace {

constexpr std::size_t kPageBytes = std::size_t{128} * 1024;
constexpr std::size_t kMaxSignatureBytes = 2000;

const std::vector<Operation>& operations() {
  using enum Parameter::Type;
  using enum Tables::Access;
  static const std::vector<Operation> all{
      {"status", read, {}, step_status},
      {"gate", read, {}, step_gate},
      {"list", read, {{"state"}, {"field"}, {"job"}, {"text"}, {"group", flag}}, step_list},
      {"show", read, {{"key"}}, step_show},
      {"ledger", read, {{"key"}}, step_ledger},
      {"rules", read, {{"hash"}}, step_rules},
      {"verify", read, {}, step_verify},
      {"export", read, {}, step_export},
      {"ack", write, {{"ack"}}, step_ack},
      {"redrive",
       write,
       {{"key"}, {"record"}, {"record_base64"}, {"format"}, {"by"}, {"reason"}},
       step_redrive},
      {"redrive-all", write, {{"by"}, {"reason"}}, step_redrive_all},
      {"redrive-preview", read, {}, step_redrive_preview},
      {"dismiss", write, {{"key"}, {"by"}, {"reason"}}, step_dismiss},
      {"halt", write, {{"by"}, {"reason"}}, step_halt},
      {"resume", write, {{"by"}, {"reason"}, {"halt_id"}, {"ignore_rate", number}}, step_resume},
  };
  return all;
}

}  // namespace

bool Step::page_full() const { return output.size() >= kPageBytes; }

Signature Step::signature(bool needs_reason) {
  by = arguments["by"].text();
  reason = needs_reason ? arguments["reason"].text() : arguments["reason"].text_or();
  if (trimmed(by).empty()) arguments["by"].reject("must name who is doing this");
  if (needs_reason && trimmed(reason).empty()) arguments["reason"].reject("must say why");
  if (by.size() + reason.size() > kMaxSignatureBytes) {
    arguments["reason"].reject(fmt::format("and by must fit in {} bytes", kMaxSignatureBytes));
  }
  return {by, reason};
}

const Operation& operation_named(std::string_view name) {
  const auto found = std::ranges::find(operations(), name, &Operation::name);
  if (found == operations().end()) {
    fail(Fault::not_found, "there is no operation \"{}\"", shortened(name, 80));
  }
  return *found;
}

void check_arguments(const Operation& operation, const Json& arguments) {
  std::set<std::string_view> given;
  for (const Json& argument : arguments.members()) {
    if (std::ranges::count(operation.parameters, argument.key(), &Parameter::name) == 0) {
      argument.reject(fmt::format("is not an argument of {}", operation.name));
    }
    if (given.insert(argument.key()).second) continue;
    if (arguments[argument.key()].print() != argument.print()) argument.reject("is given twice");
  }
}

Page perform_step(Station& station, const Operation& operation, const Json& arguments,
                  std::string_view cursor) {
  Page page;
  const auto work = [&](Desk& desk) {
    Step step{station, desk, arguments, cursor};
    operation.step(step);
    page = {std::move(step.output), std::move(step.next), step.done, step.total};
  };
  operation.access == Transaction::Access::read ? station.read(work) : station.write(work);
  return page;
}

}  // namespace redtag
