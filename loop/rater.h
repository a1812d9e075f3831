#pragma once

#include "arena/match.h"
#include "train/trainer.h"

namespace kifumill::loop {

struct RatingOptions {
  int64_t games = 40;
  // Of self-play's evaluations. Counting those, not seconds, keeps a seeded run repeatable.
  double share = 0.05;
  // The score that a model needs against the present one to be published. 0 publishes all.
  double gate = 0;
};

// Plays new models against the last rated one. The first model's rating is 0, and each later one
// adds a match's estimate, so the errors add up too: it shows a trend.
class Rater {
 public:
  // `match` has the settings of the games; its entrants and numbers are filled in here.
  Rater(store::RunDirectory run, const RatingOptions& options, arena::MatchOptions match,
        const net::InferenceOptions& inference);

  // Sets the candidate's rating, if one is due after `evaluations` of self-play in all, and
  // whether it is published.
  void Judge(train::Candidate& candidate, int64_t evaluations, const std::stop_token& stop);

 private:
  store::RunDirectory run_;
  RatingOptions options_;
  arena::MatchOptions match_;
  net::InferenceOptions inference_;
  double spent_evaluations_ = 0;
};

}  // namespace kifumill::loop
