#include "cli/inspect/run.h"

#include "cli/settings/inheritance.h"
#include "gather/audit.h"

namespace kifumill::cli {

bool IsRunDirectory(const Path& path) {
  const store::RunDirectory run(path);
  return LocalFileSystem().Stat(run.selfplay()) || LocalFileSystem().Stat(run.chunks());
}

RunInspection InspectRun(const store::RunDirectory& run, int threads) {
  const gather::AuditReport report =
      gather::Audit({.run = run,
                     .form = FormIn(ReadManifest(run).value_or(store::Settings())),
                     .threads = threads});
  const bool agrees = report.problems.empty() && report.stranded.empty();
  std::string text = fmt::format(
      "{}: a run directory\n"
      "  gathered  {} examples in {} files\n"
      "  chunks    {} examples in {} files\n"
      "  waiting   {} files\n"
      "  skipped   {} files\n"
      "  pruned    {} files of games and {} chunks\n"
      "  games, ledger and chunks {}",
      run.base().string(), report.gathered_examples, report.gathered_files, report.chunk_examples,
      report.chunks, report.waiting_files, report.skipped_files, report.pruned_files,
      report.pruned_chunks,
      !report.problems.empty() ? "DISAGREE:"
      : agrees                 ? "agree"
                               : "match, BUT THESE GAMES WILL NOT BE GATHERED:");
  std::vector<std::string> problems;
  for (const std::vector<Error>* list : {&report.problems, &report.stranded}) {
    for (const Error& error : *list) text += "\n    " + problems.emplace_back(error.what());
  }
  return {.summary = {{"kind", "run"},
                      {"path", run.base().string()},
                      {"examples", report.chunk_examples},
                      {"chunks", report.chunks},
                      {"gathered_examples", report.gathered_examples},
                      {"gathered_files", report.gathered_files},
                      {"waiting_files", report.waiting_files},
                      {"skipped_files", report.skipped_files},
                      {"pruned_files", report.pruned_files},
                      {"pruned_chunks", report.pruned_chunks},
                      {"agrees", agrees},
                      {"problems", problems}},
          .text = text,
          .agrees = agrees};
}

}  // namespace kifumill::cli
