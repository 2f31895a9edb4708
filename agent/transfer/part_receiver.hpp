#pragma once

#include <functional>

#include "agent/protocol/parts.hpp"
#include "platform/files.hpp"

namespace redtag {

// Where a file goes that comes in parts.
struct Destination {
  // Holds what has come so far, across restarts. Only one sender may write to it.
  Path draft;
  // Whether the whole file is here already, and has its hash.
  std::function<bool()> has;
  // Moves the finished draft to its place, durably. Throws unless it has the hash.
  std::function<void(const Path& draft)> adopt;
};

// Adds the part if it is the next one. Whatever goes wrong is the receipt's problem.
Receipt receive_part(const Part& part, const Destination& destination);

}  // namespace redtag
