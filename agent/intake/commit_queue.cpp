#include "agent/intake/commit_queue.hpp"

#include <utility>

#include "platform/log.hpp"

namespace redtag {

void CommitQueue::add(Submission& submission, OnCommit on_commit) {
  if (waiting_.empty()) loop_.post([this] { commit(); });
  waiting_.push_back({&submission, std::move(on_commit)});
}

void CommitQueue::commit() {
  std::vector<Waiting> group = std::exchange(waiting_, {});
  std::vector<Submission*> submissions;
  submissions.reserve(group.size());
  for (const Waiting& each : group) submissions.push_back(each.submission);

  std::size_t advanced = 0;
  try {
    advanced = station_.submit(submissions);
  } catch (const std::exception& failure) {
    log(LogLevel::error, "intake.failed", failure.what());
    for (const Waiting& each : group) each.on_commit(&failure);
    return;
  }
  // Those that the commit had no room for go first in the next.
  for (std::size_t index = advanced; index < group.size(); ++index) {
    add(*group[index].submission, std::move(group[index].on_commit));
  }
  for (std::size_t index = 0; index < advanced; ++index) group[index].on_commit(nullptr);
}

}  // namespace redtag
