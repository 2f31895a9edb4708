#pragma once

#include <string>

#include "agent/protocol/topics.hpp"

namespace redtag {

// The way to the broker, as the decisions of the link see it. A test puts its own network here.
class Transport {
 public:
  virtual ~Transport() = default;

  // Never blocks. The message may be lost.
  virtual void publish(Channel channel, std::string payload, bool retain) = 0;
  // Whether some of what was published has yet to reach the broker.
  virtual bool sending() const = 0;
};

}  // namespace redtag
