#pragma once

#include "rating/score.h"
#include "store/run_directory.h"

namespace kifumill::store {

struct Losses {
  double total = 0;
  double policy = 0;
  double value = 0;
};

// Means over examples that a model was not trained on.
struct HoldoutScores {
  int64_t examples = 0;
  double policy_loss = 0;
  double value_loss = 0;
  // How often the network's first choice is one that the target ranks first.
  double top1 = 0;
  // The value loss as training measures it, against td_value where there is one.
  double target_value_loss = 0;
  // The examples of one game are much alike, so this says how far the means can be trusted.
  int64_t games = 0;
};

// A model's games against an earlier one.
struct RatingMatch {
  std::string opponent;
  rating::Score score;
};

// What self-play has done, if that is known.
struct Work {
  std::optional<int64_t> games = {};
  std::optional<int64_t> evaluations = {};
};
Work operator+(const Work& a, const Work& b);

// One line of a run's history.jsonl. docs/formats.md lists the keys.
struct HistoryEntry {
  std::string model;
  int64_t step = 0;
  int64_t examples = 0;  // The examples that the trainer has received so far.
  int64_t backlog = 0;   // How many of self-play's examples still wait for the window.
  Losses losses = {};    // Means since the last model.
  std::optional<HoldoutScores> holdout = {};
  std::optional<int64_t> games = {};        // The games played for this model's training.
  std::optional<int64_t> evaluations = {};  // The evaluations that those games took.
  std::optional<double> elo = {};
  std::vector<RatingMatch> matches = {};
  std::optional<double> gate_score = {};  // Its share of the points in the gate's match.
  bool published = true;                  // False for a model that gating turned down.
  std::string copy_of = {};               // The earlier model that a rollback went back to.
};

// The entry as JSON, without a line end. `seconds` is how long the model took to make.
std::string HistoryLine(const HistoryEntry& entry, double seconds);

// The entry as one line for people to read.
std::string Describe(const HistoryEntry& entry);

// The whole file; empty if there is none.
std::string ReadHistory(const RunDirectory& run);

// For each line of a history, whether its model is no ancestor of the newest, because of a
// rollback.
std::vector<bool> AbandonedLines(std::span<const std::string_view> lines);

// What a line of the history says about a published model's age and strength.
struct PastModel {
  std::string name;
  int64_t step = 0;
  double training_seconds = 0;     // The run's age, without the time that it stood still.
  std::optional<double> elo = {};  // The rating that the model got at the time.
  std::vector<RatingMatch> matches = {};
  int64_t backlog = 0;
  Losses losses = {};
  std::optional<HoldoutScores> holdout = {};
  Work work = {};          // Since the run began.
  bool abandoned = false;  // A rollback has undone it.
};

// Lists the published models, oldest first. Lines that cannot be read, such as an unfinished last
// one, are passed over.
std::vector<PastModel> PastModels(std::string_view history);
// Sums the work over all lines, including those of unpublished models.
Work WorkIn(std::string_view history);

}  // namespace kifumill::store
