#pragma once

#include "hub/core/hub.hpp"

namespace redtag::hub {

// Checks the file, every block's hash, every chain and the signature at its tip; then folds all the
// blocks again and compares the result with the tables, and page images and site lists with their
// hashes. Checks the seals of the other tables. Gives one row, or throws Fault::damaged.
void verify(Hub& hub, const Rows& rows);

// Runs a `verify`. Damage that it finds stands as an alert until one passes.
void remembering_failure(const Folder& folder, const std::function<void()>& check);
std::optional<std::string> last_verify_failure(const Folder& folder);

}  // namespace redtag::hub
