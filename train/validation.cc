#include "train/validation.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include <glog/logging.h>

#include "base/error.h"
#include "base/files.h"
#include "base/thread_pool.h"
#include "preprocessing/evaluate_file.h"
#include "store/model_names.h"

namespace kifumill::train {
namespace {

// Sums, not yet means.
Validation ScoreFile(net::BoardEvaluators& evaluators, const Path& file,
                     const ValidationOptions& options, FileSystem& fs) {
  Validation sums;
  std::set<int64_t> games;
  preprocessing::EvaluateFile(
      std::ref(evaluators), file, options.layout, options.compression,
      [&](const preprocessing::Example& example, const preprocessing::Evaluation& evaluation) {
        const std::span policy = evaluation.policy;
        const float value = evaluation.value;
        ++sums.examples;
        for (size_t move = 0; move < policy.size(); ++move) {
          if (example.pi[move] != 0)
            sums.policy_loss -= example.pi[move] * std::log(std::max(policy[move], 1e-38F));
        }
        sums.top1 += example.pi[std::ranges::max_element(policy) - policy.begin()] ==
                     std::ranges::max(example.pi);
        games.insert(example.provenance ? example.provenance->game : 0);
        if (example.lacks_komi()) return;
        ++sums.examples_with_value;
        sums.value_loss += (value - example.outcome) * (value - example.outcome);
        sums.target_value_loss += std::pow(value - example.td_value.value_or(example.outcome), 2);
      },
      fs);
  sums.games = std::ssize(games);
  return sums;
}

void AddSums(const Validation& sums, Validation& total) {
  total.examples += sums.examples;
  total.policy_loss += sums.policy_loss;
  total.value_loss += sums.value_loss;
  total.top1 += sums.top1;
  total.target_value_loss += sums.target_value_loss;
  total.games += sums.games;
  total.examples_with_value += sums.examples_with_value;
}

// Newest first, until there are `enough`.
std::vector<Path> HoldoutFilesOf(const Window& window, const store::RunDirectory& run,
                                 size_t enough) {
  std::set<std::string, decltype(&store::IsOlderModel)> models(store::IsOlderModel);
  for (const Window::Block& block : window.blocks()) models.insert(block.chunk.model);
  std::vector<Path> files;
  for (auto model = models.rbegin(); model != models.rend() && files.size() < enough; ++model) {
    const auto found = FindFiles(run.holdout() / *model, preprocessing::IsRecordFileName, run.fs());
    files.insert(files.end(), found.rbegin(), found.rend());
  }
  return files;
}

}  // namespace

Validation Validate(const net::CompiledModel& model, std::span<const Path> files,
                    const ValidationOptions& options, FileSystem& fs) {
  Validation total;
  std::mutex mutex;
  size_t next = 0;
  ThreadPool(options.threads).ForEach(options.threads, [&](int64_t) {
    net::BoardEvaluators evaluators(model);
    std::unique_lock lock(mutex);
    while (next < files.size() && total.examples < options.enough_examples) {
      const Path& file = files[next++];
      lock.unlock();
      std::optional<Validation> sums;
      try {
        sums = ScoreFile(evaluators, file, options, fs);
      } catch (const Error& error) {
        LOG(WARNING) << "Skipping " << error.what();
      }
      lock.lock();
      if (sums) AddSums(*sums, total);
      total.skipped_files += !sums;
    }
  });
  const auto examples = static_cast<double>(std::max<int64_t>(total.examples, 1));
  const auto with_value = static_cast<double>(std::max<int64_t>(total.examples_with_value, 1));
  total.policy_loss /= examples;
  total.top1 /= examples;
  total.value_loss /= with_value;
  total.target_value_loss /= with_value;
  return total;
}

std::optional<store::HoldoutScores> ScoreOnHoldout(const net::CompiledModel& model,
                                                   const store::RunDirectory& run,
                                                   const Window& window, int64_t samples,
                                                   int threads) {
  // 3,000 make the losses good to about 0.02, but frequent models cannot afford so many.
  const int64_t examples = std::clamp<int64_t>(samples / 8, 400, 3000);
  const Validation holdout = Validate(
      model, HoldoutFilesOf(window, run, examples / 10),
      {.layout = model.layout(), .enough_examples = examples, .threads = threads}, run.fs());
  if (holdout.examples == 0) return std::nullopt;
  return holdout;
}

}  // namespace kifumill::train
