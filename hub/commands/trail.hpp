#pragma once

#include "agent/protocol/event_writer.hpp"
#include "hub/core/hub.hpp"

// What people do at the hub is a journal like a station's: events in hash-chained blocks, signed
// with the command key, and folded by the same code.
namespace redtag::hub {

class Trail {
 public:
  // Runs `work` in one transaction, and then folds all that it recorded.
  static void write(Hub& hub, const std::function<void(Trail&)>& work);
  // The rows that `work` gives reach `rows` only once that transaction has committed.
  static void write(Hub& hub, const Rows& rows,
                    const std::function<void(Trail&, const Rows&)>& work);

  void record(EventBody body);
  // An event of a kind that stations do not have.
  void note(std::string_view kind, const Signature& signature, const Fill& details);
  // Folds what has been recorded so far.
  void seal();

 private:
  explicit Trail(Hub& hub);

  Hub& hub_;
  Position head_;
  EventWriter writer_;
  std::string events_;
  std::uint32_t count_ = 0;
};

}  // namespace redtag::hub
