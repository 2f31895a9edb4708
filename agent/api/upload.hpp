#pragma once

#include <memory>

#include "agent/intake/commit_queue.hpp"
#include "platform/http/http_server.hpp"

namespace redtag {

// POST /v1/records: JSON Lines in, verdicts out.
void serve_records(const std::shared_ptr<HttpExchange>& exchange, Station& station,
                   CommitQueue& commits);

}  // namespace redtag
