#include "cli/selfplay_flags.h"

DEFINE_double(disable_resign_pct, 0.1,
              "The fraction of games played out with resigning off, from 0 to 1.");
DEFINE_bool(auto_resign_threshold, false,
            "Adjust the threshold to keep wrong resignations under 5%.");
DEFINE_bool(end_settled_games, false, "End a game as soon as pass-alive area decides it.");
DEFINE_bool(record_ownership, false,
            "Record who owns each point in the end. The policy finishes resigned games for it.");
DEFINE_double(td_lambda, 1,
              "Below 1, record a value target that blends later search values into the outcome.");
DEFINE_double(sgf_pct, 1, "The fraction of games saved as SGF, from 0 to 1.");
DEFINE_bool(full_sgf, true, "Beside each clean SGF, save one with the search's statistics.");
DEFINE_int32(games_per_file, 1, "Games that share a record file.");
DEFINE_int32(parallel_games, 16, "Games that each thread plays at once.");
DEFINE_int32(virtual_losses, 1, "Leaves that each game may have waiting for the network.");
DEFINE_double(noise_mix, 0.25, "The share of Dirichlet noise in PUCT's root priors.");
DEFINE_int32(gumbel_moves, 16, "Moves that Gumbel search considers at the root.");
DEFINE_int64(max_games_per_model, 0,
             "Wait for a newer model after this many games, over all workers; 0 never waits.");
DEFINE_string(abort_file, "", "Stop when this file exists.");
DEFINE_string(worker_id, "0", "Workers with one seed and different ids play different games.");
DEFINE_int32(verbose, 0, "1 logs each move's search, and 2 the board too.");

namespace kifumill::cli {

Flags SelfplayFlags() {
  return Join({SearchFlags(),
               {{"noise_mix", 0, 1},
                {"gumbel_moves", 1, go::kMaxMoves},
                {"disable_resign_pct", 0, 1},
                {"auto_resign_threshold"},
                {"end_settled_games"},
                {"record_ownership"},
                {"td_lambda", 0, 1},
                {"holdout_pct", 0, 1},
                {"sgf_pct", 0, 1},
                {"full_sgf"},
                {"games_per_file", 1, 10'000},
                {"parallel_games", 1, 4096},
                {"virtual_losses", 1, 256},
                {"worker_id"}}});
}

selfplay::Options SelfplayFromFlags(const Invocation& invocation) {
  const RunDirectory run = RunDirectoryFromFlags();
  const auto folder = [](const std::string& given, const Path& root) {
    return given.empty() ? root / "$MODEL" : Path(given);
  };
  // As in Minigo, an empty --sgf_dir switches SGF off.
  const bool no_sgf = invocation.Has("sgf_dir") && FLAGS_sgf_dir.empty();
  return {.model = ModelPathFromFlags(),
          .inference = InferenceFromFlags(),
          .game = {.search = {.algorithm = AlgorithmFromFlags(),
                              .readouts = FLAGS_num_readouts,
                              .parallel_leaves = FLAGS_virtual_losses,
                              .explore = true,
                              .noise_fraction = static_cast<float>(FLAGS_noise_mix),
                              .considered_moves = FLAGS_gumbel_moves},
                   .komi = static_cast<float>(FLAGS_komi),
                   .resign_threshold = ResignThresholdFromFlags(),
                   .adjust_resign_threshold = FLAGS_auto_resign_threshold,
                   .no_resign_fraction = FLAGS_disable_resign_pct,
                   .holdout_fraction = FLAGS_holdout_pct,
                   .sgf_fraction = no_sgf ? 0 : FLAGS_sgf_pct,
                   .full_sgf = FLAGS_full_sgf,
                   .end_settled_games = FLAGS_end_settled_games,
                   .record_ownership = FLAGS_record_ownership,
                   .td_lambda = static_cast<float>(FLAGS_td_lambda),
                   .verbosity = FLAGS_verbose},
          .output = {.output_dir = folder(FLAGS_output_dir, run.selfplay()),
                     .holdout_dir = folder(FLAGS_holdout_dir, run.holdout()),
                     .sgf_dir = folder(FLAGS_sgf_dir, run.sgf()),
                     .games_per_file = FLAGS_games_per_file},
          .threads = ThreadsFromFlags(),
          .games_per_thread = FLAGS_parallel_games,
          .cache_bytes = CacheBytesFromFlags(),
          .max_games_per_model = FLAGS_max_games_per_model,
          .abort_file = FLAGS_abort_file,
          .seed = SeedFromFlags(),
          .worker_id = FLAGS_worker_id};
}

}  // namespace kifumill::cli
