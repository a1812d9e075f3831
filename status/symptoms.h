#pragma once

#include <optional>
#include <vector>

#include "store/history.h"
#include "store/manifest.h"
#include "store/ratings.h"
#include "store/run_directory.h"

namespace kifumill::status {

// What a run's files show of its health, at a cost that does not grow with its games.
struct Symptoms {
  store::Settings settings = {};
  std::vector<store::PastModel> models = {};
  std::vector<store::Rating> ratings = {};

  // Of the newest games of self-play.
  int64_t games = 0;
  int64_t black_wins = 0;
  int64_t white_wins = 0;
  int64_t short_games = 0;  // With no more moves than the board has lines.
  int64_t moves = 0;

  bool has_trainer = false;
  bool has_gather = false;
  // Seconds since each role last wrote. Empty if it never has.
  std::optional<double> trainer_idle = {};
  std::optional<double> gather_idle = {};
  std::optional<double> workers_idle = {};

  int64_t room_on_disk = std::numeric_limits<int64_t>::max();
  int64_t bytes_of_run = 0;  // It is measured only if the disk has less room than its budget.
  std::optional<double> bytes_per_second = {};  // While the newest models were made.
};

// It never opens the ledger, so any machine may call it at any time. Damaged games are passed over.
Symptoms ReadSymptoms(const store::RunDirectory& run);

}  // namespace kifumill::status
