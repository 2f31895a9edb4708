#pragma once

#include <string_view>

#include "platform/files.hpp"

namespace redtag {

// A file under a hidden, random name. Its writer holds a lock on it, which tells it from one that
// a crash or a power cut left behind.
struct Draft {
  Path path;
  File file;
};

// Errors, now and later, speak of it as `name`.
Draft new_draft(const Path& folder, mode_t mode, const std::string& name);
bool is_draft_name(std::string_view file_name);
// These do what they can: a draft that stays only takes room. The second goes into folders too.
void remove_abandoned_drafts(const Path& folder);
void remove_abandoned_drafts_below(const Path& folder);

}  // namespace redtag
