#include <algorithm>

#include "cli/inspect/network.h"
#include "cli/inspect/records.h"
#include "cli/inspect/run.h"
#include "cli/shared_flags.h"

namespace kifumill::cli {
namespace {

// Something other than records that has a report of its own.
struct InspectedKind {
  bool (*matches)(const Path&);
  int (*report)(const Path&);  // Returns the exit status.
};

int AuditRun(const Path& path) {
  const RunInspection inspection = InspectRun(RunDirectory(path), ThreadsFromFlags());
  PrintSummary(inspection.summary, inspection.text);
  return inspection.agrees ? 0 : 1;
}

const std::vector<InspectedKind> kInspectedKinds = {
    {IsModel, InspectModel}, {IsRunDirectory, AuditRun}, {IsCheckpoint, InspectCheckpoint}};

int RunInspect(const Invocation& invocation) {
  if (invocation.arguments.empty()) throw UsageError("inspect needs files or folders");
  int status = 0;
  // Records are taken together, since duplicates and balance are properties of the whole.
  std::vector<std::string> records;
  for (const std::string& path : invocation.arguments) {
    const auto kind =
        std::ranges::find_if(kInspectedKinds, [&](auto& k) { return k.matches(path); });
    if (kind == kInspectedKinds.end()) {
      records.push_back(path);
    } else {
      status = std::max(status, kind->report(path));
    }
  }
  return records.empty() ? status : std::max(status, InspectRecords(records));
}

const Registration kInspectCommand({
    .name = "inspect",
    .summary = "Verify and describe records, models, checkpoints or a whole run.",
    .arguments = "PATH...",
    .example = "kifumill inspect --example=20 run/data/training_chunks",
    .flags = Join({InspectRecordsFlags(), InspectNetworkFlags(), {ThreadsFlag(), {"json"}}}),
    .run = RunInspect,
});

}  // namespace
}  // namespace kifumill::cli
