#include "hub/core/hub.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kMaxSignatureBytes = 1000;

Path existing_database(const Folder& folder) {
  if (std::filesystem::exists(folder.database())) return folder.database();
  if (std::filesystem::exists(folder.settings())) {
    fail(Fault::damaged, "{} is missing; restore it from a backup", folder.database().string());
  }
  fail(Fault::usage, "there is no hub in {}; name its folder with --dir, or make one with `init`",
       folder.root.string());
}

}  // namespace

Hub::Hub(const Path& root, const Clock& time_source)
    : folder{std::filesystem::absolute(root)},
      clock(time_source),
      keys(folder),
      database(existing_database(folder)) {}

void require_signature(const Signature& signature, bool needs_reason) {
  if (trimmed(signature.by).empty()) fail(Fault::usage, "say who you are with --by");
  if (needs_reason && trimmed(signature.reason).empty())
    fail(Fault::usage, "say why with --reason");
  if (std::max(signature.by.size(), signature.reason.size()) > kMaxSignatureBytes) {
    fail(Fault::usage, "a name or a reason may have at most {}",
         counted(kMaxSignatureBytes, "byte"));
  }
}

}  // namespace redtag::hub
