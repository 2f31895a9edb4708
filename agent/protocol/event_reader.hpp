#pragma once

#include <memory>
#include <string_view>

#include "agent/protocol/event.hpp"

namespace redtag {

// Reads what EventWriter wrote. Members and kinds that a later release added are passed over.
class EventReader {
 public:
  EventReader();
  EventReader(EventReader&&) noexcept;
  EventReader& operator=(EventReader&&) noexcept;
  ~EventReader();

  // The event borrows from this reader until the next call. Throws Fault::malformed.
  Event read(std::string_view line);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace redtag
