#pragma once

#include <string_view>

#include "agent/operations/operation.hpp"

// How the CLI hands a step to a running agent. It is private to one release, which the path names.
namespace redtag {

constexpr std::string_view kSocketName = "redtag.sock";
constexpr std::string_view kHandoverStep = "/cli/" REDTAG_VERSION "/step";
constexpr std::string_view kHandoverSubmit = "/cli/" REDTAG_VERSION "/submit";

// Answered with a Page.
struct StepRequest {
  std::string_view operation;
  std::string_view arguments;
  std::string_view cursor;

  static auto fields(auto& self) { return std::tie(self.operation, self.arguments, self.cursor); }
};

struct SubmitRequest {
  Source source;
  Report report{};
  std::string_view records;
  // The file name of an OfferedPage, or empty.
  std::string offered_page{};

  static auto fields(auto& self) {
    return std::tie(self.source.file, self.source.job, self.source.page, self.report, self.records,
                    self.offered_page);
  }
};

// What one commit made of a SubmitRequest.
struct SubmitReply {
  std::uint64_t bytes_left = 0;
  std::string_view verdicts;
  Totals totals;

  static auto fields(auto& self) { return std::tie(self.bytes_left, self.verdicts, self.totals); }
};

}  // namespace redtag
