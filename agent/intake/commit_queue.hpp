#pragma once

#include <exception>
#include <functional>
#include <vector>

#include "agent/station/station.hpp"
#include "platform/loop/event_loop.hpp"

namespace redtag {

// Lets the submissions that are ready at the same moment share a commit. None waits for another.
class CommitQueue {
 public:
  // Gets null after a commit that advanced the submission, or why none of the rest was taken.
  using OnCommit = std::function<void(const std::exception* failure)>;

  CommitQueue(EventLoop& loop, Station& station) : loop_(loop), station_(station) {}

  // Calls back once. If records are left then, add the submission again. It must live until then.
  void add(Submission& submission, OnCommit on_commit);

 private:
  struct Waiting {
    Submission* submission;
    OnCommit on_commit;
  };

  void commit();

  EventLoop& loop_;
  Station& station_;
  std::vector<Waiting> waiting_;
};

}  // namespace redtag
