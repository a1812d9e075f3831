#pragma once

#include "cli/command.h"
#include "gather/disk_budget.h"
#include "gather/options.h"

namespace kifumill::cli {

// Throws if the run's ledger is damaged, or a later release's.
gather::Options GatherFromFlags(const Invocation& invocation, const store::Settings& of_run);

// It spares the newest `keep_examples`.
gather::DiskBudget BudgetFromFlags(int64_t keep_examples);

}  // namespace kifumill::cli
