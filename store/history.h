#pragma once

#include "train/learner.h"
#include "train/validation.h"

namespace kifumill::train {

// One line of a run's history.jsonl. docs/formats.md lists the keys.
struct HistoryEntry {
  std::string model;
  int64_t step = 0;
  int64_t examples = 0;  // That the trainer has received so far.
  Losses losses = {};    // Means since the last model.
  std::optional<Validation> holdout = {};
  std::optional<int64_t> games = {};        // Played for this model's training.
  std::optional<int64_t> evaluations = {};  // That self-play made meanwhile.
  std::optional<double> elo = {};
  bool published = true;  // False for a model that gating turned down.
};

void AppendToHistory(const Path& file, const HistoryEntry& entry);

// The name and the rating of the newest published model that has one. Lines that cannot be read,
// such as an unfinished last one, are passed over.
std::optional<std::pair<std::string, double>> LastRating(const Path& file);

// For people, on one line.
std::string Describe(const HistoryEntry& entry);

}  // namespace kifumill::train
