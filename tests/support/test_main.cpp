#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>

namespace redtag::testing {
namespace {

// The result format of ThrowTheSwitch's Unity, for rigs that read it.
class UnityPrinter final : public ::testing::EmptyTestEventListener {
  void OnTestEnd(const ::testing::TestInfo& test) override {
    const ::testing::TestResult& result = *test.result();
    std::string verdict = result.Failed() ? "FAIL" : result.Skipped() ? "IGNORE" : "PASS";
    std::string_view file = test.file();
    int line = test.line();
    for (int index = 0; index < result.total_part_count(); ++index) {
      const ::testing::TestPartResult& part = result.GetTestPartResult(index);
      if (result.Failed() ? !part.failed() : !part.skipped()) continue;
      if (part.file_name() != nullptr) {
        file = part.file_name();
        line = part.line_number();
      }
      verdict += fmt::format(": {}", part.summary());
      break;
    }
    std::ranges::replace(verdict, '\n', ' ');
    if (const auto start = file.rfind("/tests/"); start != std::string_view::npos) {
      file.remove_prefix(start + 1);
    }
    fmt::print("{}:{}:{}.{}:{}\n", file, line, test.test_suite_name(), test.name(), verdict);
    static_cast<void>(std::fflush(stdout));
  }

  void OnTestProgramEnd(const ::testing::UnitTest& all) override {
    fmt::print("\n-----------------------\n{} Tests {} Failures {} Ignored \n{}\n",
               all.test_to_run_count(), all.failed_test_count(), all.skipped_test_count(),
               all.Passed() ? "OK" : "FAIL");
  }
};

}  // namespace
}  // namespace redtag::testing

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  if (std::count(argv + 1, argv + argc, std::string_view("--unity")) > 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new redtag::testing::UnityPrinter);
  }
  return RUN_ALL_TESTS();
}
