#pragma once

#include "remote/home/home.h"

// remote/last_use.json: where a run was, and which bucket it had, when it last had workers
// elsewhere.

namespace kifumill::remote {

// Warns of two slips that would leave workers' games in the wrong place without any error: the run
// has lost its bucket, or it is a copy of one that may still be at work. Only a home is recorded.
void CompareWithLastUse(const store::RunDirectory& run, const std::optional<HomeOptions>& home);

}  // namespace kifumill::remote
