#pragma once

#include <functional>
#include "base/clock.h"
#include "go/opening_book.h"
#include "mcts/search.h"
#include "net/compiled_model.h"
#include "selfplay/board_schedule.h"
#include "store/games.h"

namespace kifumill::selfplay {

struct GameOptions {
  mcts::SearchOptions search = {.explore = true};
  // A young network gains most from many cheap games, but their blunders blur its values. From this
  // step on, a model searches twice as long, and plays its best move after the opening. 0 is never.
  int64_t mature_step = 0;
  float komi = go::kDefaultKomi;
  go::Rules rules = {};
  // Above 0, each game has a komi of its own, around the one that the network finds fair for its
  // first position; see DrawKomi.
  float komi_spread = 0;
  BoardSchedule boards = BoardSchedule();  // Empty is the model's board alone.
  // The fractions of new games in which Black gets stones, and of all games after which another
  // begins from one of their positions.
  double handicap_fraction = 0;
  double fork_fraction = 0;
  // The fraction of new games that begin after some random moves, which give no examples.
  double random_start_fraction = 0;
  // Each other game on the model's board begins after one of these, whose moves give no examples.
  // Null is the empty board.
  std::shared_ptr<const go::OpeningBook> openings = {};
  // A player resigns when the search's value falls below minus this. 1 never does.
  float resign_threshold = 0.95F;
  bool adjust_resign_threshold = false;
  // The fractions of games that are played to the end, held out, and saved as SGF.
  double no_resign_fraction = 0.1;
  double holdout_fraction = 0.05;
  double sgf_fraction = 1;
  bool full_sgf = true;
  // Ends a game that may be resigned as soon as pass-alive area decides it.
  bool end_settled_games = false;
  // For a teacher, whose own planes no record can hold. Otherwise records are in the model's form.
  std::optional<game::FeatureSet> record_features = {};
  std::optional<game::Layout> record_layout = {};
  // Records who owns each point at the end. To find out, a resigned game is finished by the policy
  // alone, which gives no examples.
  bool record_ownership = false;
  // Below 1, records TD(lambda) returns, which the trainer then learns instead of the outcome.
  float td_lambda = 1;
  float td_sharpness = 1;  // Multiplies the log odds of the search values in that blend.
  // Above 0, records sampling weights, of which this share goes by each search's surprise.
  float surprise_share = 0;
  // 1 logs each move's search, and 2 the board too.
  int verbosity = 0;

  // For a model that has trained for so many steps.
  mcts::SearchOptions SearchAt(int64_t step) const {
    mcts::SearchOptions at_step = search;
    if (mature_step > 0 && step >= mature_step) {
      at_step.readouts *= 2;
      at_step.last_temperature = 0;
    }
    return at_step;
  }
};

struct GameLog;
// For each turn of a game, what to append to its record; see preprocessing/own_keys.h.
using OwnKeysOfGame = std::function<std::vector<std::string>(const GameLog&)>;

struct OutputOptions {
  // A game goes by the model that began it. An empty `sgf` writes no SGF.
  store::GameFolders games;
  store::GameFolders holdout;
  store::GameFolders sgf = {};
  int games_per_file = 1;
  // A file is full at this size too, before compression.
  size_t max_file_bytes = std::numeric_limits<size_t>::max();
  // A file that is not yet full is written anyway after this long.
  Seconds max_file_age{300};
  OwnKeysOfGame own_keys = {};
};

struct Options {
  Path model;  // A file, or a folder whose newest model is followed.
  net::InferenceOptions inference = {};
  Seconds model_poll_interval{1};
  bool announce_models = true;  // Logs each change of model.
  GameOptions game = {};
  OutputOptions output;

  int threads = 1;
  int games_per_thread = 16;
  size_t cache_bytes = 0;
  // Over all workers that share the folders. 0 is no limit.
  int64_t max_games_per_model = 0;
  Path abort_file = {};
  uint64_t seed = 0;
  // The user chose the seed, so other workers may have it too; see store::ClaimSeed.
  bool claims_seed = false;
  std::string worker_id = "0";
  // Whether Play ends with an error when the disk is nearly full. If not, its owner sees to that.
  bool watches_disk = true;
};

}  // namespace kifumill::selfplay
