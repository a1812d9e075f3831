#pragma once

#include "arena/match.h"
#include "store/ratings.h"
#include "train/trainer.h"

namespace kifumill::loop {

struct RatingOptions {
  // For one rating. A run's first ratings take fewer, and those of a long run up to ten times more.
  int64_t games = 40;
  // Of the process's other work. Counting evaluations, not seconds, keeps a seeded run repeatable.
  double share = 0.05;
  // The score that a model needs against the present one to be published. 0 publishes all.
  double gate = 0;

  // How both sides play. Its readouts are the most for a gate; a rating has its own.
  arena::BotOptions bot = {};
  float komi = go::kDefaultKomi;
  go::Rules rules = {};
  net::InferenceOptions inference = {};
  int threads = 1;
  uint64_t seed = 0;
};

// Plays a run's new models against earlier ones. The matches go into the history with the model, so
// later fits can weigh them again.
class Rater {
 public:
  Rater(store::RunDirectory run, const RatingOptions& options)
      : run_(std::move(run)), options_(options) {}

  // Rates the candidate, if that is due once this process has done `work`, in evaluations. With a
  // gate it always is, and a further match decides whether the candidate is published.
  void Judge(train::Candidate& candidate, int64_t work, const std::stop_token& stop);

 private:
  using Model = std::shared_ptr<const net::CompiledModel>;

  int64_t GamesDue(const train::Candidate& candidate, int64_t work) const;
  std::vector<Model> Opponents(int64_t step) const;
  Model Load(const std::string& name) const;
  arena::MatchResult Play(const train::Candidate& candidate, const Model& opponent,
                          const arena::BotOptions& bot, int64_t games,
                          const std::stop_token& stop) const;
  // Empty if the match was cut short.
  std::optional<double> ScoreAtGate(const train::Candidate& candidate,
                                    const std::stop_token& stop) const;
  void SetRating(store::HistoryEntry& entry);

  store::RunDirectory run_;
  RatingOptions options_;
  std::vector<store::PastModel> past_ = store::PastModels(ReadHistory(run_));
  std::vector<store::Rating> ratings_ = FitRatings(past_);
  int64_t spent_evaluations_ = 0;
};

}  // namespace kifumill::loop
