// libFuzzer on the target that $REDTAG_FUZZ_TARGET names. tests/fuzz/run drives it.

#include <cstdint>
#include <cstdlib>

#include "platform/log.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace {

const redtag::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace redtag;
  set_log_level(LogLevel::error);
  const char* name = std::getenv("REDTAG_FUZZ_TARGET");
  for (const fuzz::Target& target : fuzz::kTargets) {
    if (name != nullptr && target.name == name) chosen = &target;
  }
  if (chosen == nullptr) fail(Fault::usage, "$REDTAG_FUZZ_TARGET must name a target");
  if (const char* corpus = std::getenv("REDTAG_FUZZ_CORPUS")) {
    std::size_t count = 0;
    for (const std::string& seed : chosen->seeds()) {
      replace_file(Path(corpus) / fmt::format("seed-{}", ++count), seed);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
