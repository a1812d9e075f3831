#pragma once

#include "store/history.h"

namespace kifumill::store {

struct Rating {
  std::string model;
  int64_t step = 0;
  double training_seconds = 0;
  rating::Estimate estimate = {};
  bool abandoned = false;  // A rollback has undone the model. The scale's 0 never counts as such.
};

// The run's rated models, the oldest first, by one fit of all their matches. The scale's 0 is the
// model that the first of them played, which comes first. Models rated without a record of their
// matches keep the rating of their time, and so do all but the newest 200.
std::vector<Rating> FitRatings(std::span<const PastModel> models);

// Those that no rollback has undone.
std::vector<Rating> Lineage(std::vector<Rating> ratings);

}  // namespace kifumill::store
