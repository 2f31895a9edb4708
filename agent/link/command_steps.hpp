#pragma once

#include "agent/operations/operation.hpp"
#include "agent/protocol/commands.hpp"

namespace redtag {

// The operation that a command names: the CLI's own, where there is one. Throws Fault::not_found.
const Operation& operation_for(const SignedCommand& command);

// The command's `args`, with its issuer and reason as `by` and `reason` if the operation takes
// them. Throws Fault::usage for an argument that it does not take.
Json arguments_for(const SignedCommand& command, const Operation& operation);

// rule_rollout.cpp
void step_set_rules(Step& step);

}  // namespace redtag
