#pragma once

#include "selfplay/ending.h"
#include "selfplay/seen_positions.h"
#include "selfplay/start.h"

namespace kifumill::selfplay {

// A finished game, or as much of one as has been played.
struct GameLog {
  uint64_t id = 0;
  // Of the model that began it.
  std::string model;
  game::InputFormat input;
  game::Layout layout = game::Layout::kNhwc;
  float komi = 0;  // With the points for the handicap.
  go::Opening opening = {};
  int handicap = 0;

  std::optional<Ancestry> ancestry = {};
  go::Rules rules = {};
  bool holdout = false;
  bool clean_sgf = false;
  bool full_sgf = false;
  bool played_out = false;  // Resigning was off.
  float resign_threshold = 1;
  float td_lambda = 1;
  float td_sharpness = 1;
  float surprise_share = 0;

  struct Turn {
    mcts::SearchResult search;
    std::vector<mcts::MoveStatistics> statistics;  // Only for a full SGF.
    game::Color mover = game::Color::kBlack;
  };
  std::vector<Turn> turns = {};

  Ending ending = Ending::kPasses;
  float outcome = 0;
  std::optional<float> score = {};     // A resigned game has none.
  std::vector<int8_t> ownership = {};  // Empty unless it is wanted, and the game has such a target.
  // Its model has been replaced, and no other game of it is under way in this worker.
  bool last_of_model = false;

  // Where its turns begin.
  game::AnyPosition FirstPosition() const;
  uint64_t family() const { return ancestry ? ancestry->family : id; }
};

// One game in progress. Whoever owns it feeds the search, and calls PlayMove when that is done.
class Game {
 public:
  // All that is random in the game follows from `seed`. `seen` must outlive it.
  Game(const GameOptions& options, const net::CompiledModel& model, const Start& start,
       float resign_threshold, SeenPositions& seen, uint64_t seed);

  int board_size() const { return log_.input.board_size; }
  mcts::Search& search() { return search_; }
  Random& random() { return random_; }

  // Plays the search's move, or resigns. False if the search only served to set the komi.
  bool PlayMove();

  bool over() const { return over_; }
  GameLog TakeLog() { return std::move(log_); }

 private:
  void SetKomi(float komi);
  // A sure model with little noise would play the same games again and again. So a game has full
  // noise for as long as it follows another of this model and komi.
  void AvoidRepeating();
  void Play(mcts::SearchResult result);
  // A resigned game goes on, unrecorded, if its owners are wanted.
  void Resign();
  // If the side that resigned then does not lose, the game goes on from where it gave up. Its
  // outcome and its owners would otherwise contradict each other.
  void FinishResignedGame();
  bool resigned() const { return log_.ending == Ending::kResignation; }
  void LogMove(const mcts::SearchResult& result) const;

  const GameOptions& options_;
  const mcts::SearchOptions search_options_;
  SeenPositions& seen_;
  Random random_;
  mcts::Search search_;
  GameLog log_;
  bool awaits_komi_;
  std::optional<game::AnyPosition> resigned_at_;  // It stays when a resignation is taken back.
  bool over_ = false;
};

}  // namespace kifumill::selfplay
