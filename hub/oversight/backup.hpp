#pragma once

#include "hub/core/hub.hpp"

namespace redtag::hub {

// Copies the hub's whole folder, as of one moment, while it runs or not. `target` must not exist,
// and appears whole or not at all. The copy is then verified, which gives `rows` its row; one that
// fails is kept, since it may be all that there is.
void back_up(Hub& hub, const Path& target, const Rows& rows);

}  // namespace redtag::hub
