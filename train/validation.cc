#include "train/validation.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include <glog/logging.h>

#include "base/error.h"
#include "base/thread_pool.h"
#include "preprocessing/evaluate_file.h"
#include "store/games.h"

namespace kifumill::train {
namespace {

// Sums, not yet means.
Validation ScoreFile(net::BoardEvaluators& evaluators, const Path& file,
                     const ValidationOptions& options, FileSystem& fs) {
  Validation sums;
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
        sums.value_loss += (value - example.outcome) * (value - example.outcome);
        sums.target_value_loss += std::pow(value - example.td_value.value_or(example.outcome), 2);
        sums.top1 += example.pi[std::ranges::max_element(policy) - policy.begin()] ==
                     std::ranges::max(example.pi);
      },
      fs);
  return sums;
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
      Validation sums;
      try {
        sums = ScoreFile(evaluators, file, options, fs);
      } catch (const Error& error) {
        LOG(WARNING) << "Skipping " << error.what();
        sums.skipped_files = 1;
      }
      lock.lock();
      total = {{total.examples + sums.examples, total.policy_loss + sums.policy_loss,
                total.value_loss + sums.value_loss, total.top1 + sums.top1,
                total.target_value_loss + sums.target_value_loss},
               total.skipped_files + sums.skipped_files};
    }
  });
  for (double* sum :
       {&total.policy_loss, &total.value_loss, &total.top1, &total.target_value_loss}) {
    *sum /= static_cast<double>(std::max<int64_t>(total.examples, 1));
  }
  return total;
}

std::optional<store::HoldoutScores> ScoreOnHoldout(const net::CompiledModel& model,
                                                   const store::RunDirectory& run, int64_t samples,
                                                   int threads) {
  // 3,000 make the losses good to about 0.02, but frequent models cannot afford so many.
  const int64_t examples = std::clamp<int64_t>(samples / 8, 400, 3000);
  const Validation holdout = Validate(
      model, store::NewestGames(run.holdout(), examples / 10, run.fs()),
      {.layout = model.layout(), .enough_examples = examples, .threads = threads}, run.fs());
  if (holdout.examples == 0) return std::nullopt;
  return holdout;
}

}  // namespace kifumill::train
