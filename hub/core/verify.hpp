#pragma once

#include "hub/core/hub.hpp"

namespace redtag::hub {

// Checks the file, every block's hash, every chain and the signature at its tip; then folds all the
// blocks again and compares the result with the tables, and page images and site lists with their
// hashes. Gives one row, or throws Fault::damaged.
void verify(Hub& hub, const Rows& rows);

}  // namespace redtag::hub
