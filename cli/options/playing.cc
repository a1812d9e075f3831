#include "cli/options/playing.h"

#include <cmath>

#include "cli/built_in.h"
#include "cli/options/process.h"

namespace kifumill::cli {
namespace {

mcts::Algorithm AlgorithmFromFlags() {
  return FLAGS_search == "gumbel" ? mcts::Algorithm::kGumbel : mcts::Algorithm::kPuct;
}

float ResignThresholdFromFlags() {
  return FLAGS_resign_threshold == 0 ? 1 : static_cast<float>(std::abs(FLAGS_resign_threshold));
}

selfplay::BoardSchedule BoardsFromFlags() try {
  return selfplay::BoardSchedule(FLAGS_boards);
} catch (const Error& error) {
  throw UsageError("--boards: " + error.cause());
}

size_t CacheBytesFromFlags() { return static_cast<size_t>(FLAGS_cache_size_mb) << 20; }

}  // namespace

net::Precision ParsePrecision(std::string_view name) {
  return name == "fp32"   ? net::Precision::kFp32
         : name == "int8" ? net::Precision::kInt8
                          : net::Precision::kAuto;
}

net::InferenceOptions InferenceFromFlags() {
  if (FLAGS_provider != "cpu" && FLAGS_backend != "onnxruntime") {
    throw UsageError(fmt::format("--provider={} needs --backend=onnxruntime", FLAGS_provider));
  }
  const net::InferenceOptions options = {
      .precision = ParsePrecision(FLAGS_precision),
      .path = core::ParseKernelPath(FLAGS_kernel),
      .backend = FLAGS_backend == "onnxruntime" ? net::BackendKind::kOnnxRuntime
                                                : net::BackendKind::kNative,
      .provider = FLAGS_provider == "cuda" ? net::Provider::kCuda : net::Provider::kCpu,
      .provider_threads = ThreadsFromFlags()};
  CheckAvailable(options);
  return options;
}

Path ModelPathFromFlags() {
  return FLAGS_model.empty() ? RunDirectoryFromFlags().models() : Path(FLAGS_model);
}

store::ModelFollower ModelFromFlags() {
  if (NamesBuiltIn(FLAGS_model)) return store::ModelFollower(BuiltInModel(InferenceFromFlags()));
  return {ModelPathFromFlags(), InferenceFromFlags()};
}

Flags AnyModelFlags() {
  return Join({{{"base_dir"},
                {.name = "model",
                 .help = "A model, or a folder whose newest is taken. The default is models/, or "
                         "else the built-in model."}},
               FlagsOf({Group::kInference})});
}

store::ModelFollower AnyModelFromFlags(const Invocation& invocation) {
  const bool has_own = invocation.Has("model") || invocation.Has("base_dir") ||
                       !store::ListModels(ModelPathFromFlags()).empty();
  return has_own ? ModelFromFlags() : store::ModelFollower(BuiltInModel(InferenceFromFlags()));
}

go::Rules RulesFromFlags() { return go::ParseRules(FLAGS_rules); }

float KomiFor(const Invocation& invocation, const std::vector<const net::CompiledModel*>& models) {
  for (const net::CompiledModel* model : models) {
    if (!invocation.Knows("komi") && model->komi()) return *model->komi();
  }
  return static_cast<float>(FLAGS_komi);
}

arena::BotOptions BotFromFlags(int threads, int bots) {
  return {.algorithm = AlgorithmFromFlags(),
          .readouts = FLAGS_num_readouts,
          .resign_threshold = ResignThresholdFromFlags(),
          .threads = threads,
          .cache_bytes = CacheBytesFromFlags() / bots,
          .puct = {.c_puct_init = static_cast<float>(FLAGS_c_puct_init),
                   .fpu_reduction = static_cast<float>(FLAGS_fpu_reduction),
                   .policy_temperature = static_cast<float>(FLAGS_policy_temperature),
                   .lcb_errors = static_cast<float>(FLAGS_lcb_errors)},
          .score_utility = static_cast<float>(FLAGS_score_utility)};
}

loop::RatingOptions RatingFromFlags() {
  return {.games = FLAGS_rating_games,
          .share = FLAGS_rating_share,
          .gate = FLAGS_gate,
          .bot = {AlgorithmFromFlags(), FLAGS_num_readouts, ResignThresholdFromFlags()},
          .komi = static_cast<float>(FLAGS_komi),
          .rules = RulesFromFlags(),
          // Calibrating int8 would take longer than a few quick games.
          .inference = {net::Precision::kFp32, core::ParseKernelPath(FLAGS_kernel)},
          .threads = ThreadsFromFlags(),
          .seed = SeedFromFlags()};
}

std::shared_ptr<const go::OpeningBook> OpeningsFromFlags(int board_size, float komi) {
  if (FLAGS_openings.empty()) return nullptr;
  auto book = NamesBuiltIn(FLAGS_openings)
                  ? std::make_shared<const go::OpeningBook>(BuiltInOpenings(), "the built-in book",
                                                            board_size)
                  : std::make_shared<const go::OpeningBook>(FLAGS_openings, board_size);
  book->WarnIfMadeForOther(komi);
  return book;
}

selfplay::GameOptions GameFromFlags() {
  return {.search = {.algorithm = AlgorithmFromFlags(),
                     .readouts = FLAGS_num_readouts,
                     .parallel_leaves = FLAGS_virtual_losses,
                     .explore = true,
                     .noise_fraction = static_cast<float>(FLAGS_noise_mix),
                     .considered_moves = FLAGS_gumbel_moves,
                     .last_temperature = static_cast<float>(FLAGS_gumbel_temperature),
                     .score_utility = static_cast<float>(FLAGS_score_utility)},
          .mature_step = FLAGS_mature_steps,
          .komi = static_cast<float>(FLAGS_komi),
          .rules = RulesFromFlags(),
          .komi_spread = static_cast<float>(FLAGS_komi_spread),
          .boards = BoardsFromFlags(),
          .handicap_fraction = FLAGS_handicap_pct,
          .fork_fraction = FLAGS_fork_pct,
          .resign_threshold = ResignThresholdFromFlags(),
          .adjust_resign_threshold = FLAGS_auto_resign_threshold,
          .no_resign_fraction = FLAGS_disable_resign_pct,
          .holdout_fraction = FLAGS_holdout_pct,
          .sgf_fraction = FLAGS_sgf_pct,
          .full_sgf = FLAGS_full_sgf,
          .end_settled_games = FLAGS_end_settled_games,
          .record_ownership = FLAGS_record_ownership,
          .td_lambda = static_cast<float>(FLAGS_td_lambda),
          .surprise_share = static_cast<float>(FLAGS_surprise_pct),
          .verbosity = FLAGS_verbose};
}

void SettleMaturity(const Invocation& invocation) {
  if (invocation.Has("num_readouts") && !invocation.Has("mature_steps"))
    PutFlag("mature_steps", "0");
}

selfplay::Options SelfplayFromFlags(const Invocation& invocation) {
  SettleMaturity(invocation);
  const store::RunDirectory run = RunDirectoryFromFlags();
  const auto folders = [](const std::string& given, const Path& root) {
    return given.empty() ? store::GameFolders::Below(root) : store::GameFolders::Like(given);
  };
  selfplay::GameOptions game = GameFromFlags();
  // As in Minigo, an empty --sgf_dir switches SGF off.
  if (invocation.Has("sgf_dir") && FLAGS_sgf_dir.empty()) game.sgf_fraction = 0;
  return {.model = ModelPathFromFlags(),
          .inference = InferenceFromFlags(),
          .game = game,
          .output = {.games = folders(FLAGS_output_dir, run.selfplay()),
                     .holdout = folders(FLAGS_holdout_dir, run.holdout()),
                     .sgf = folders(FLAGS_sgf_dir, run.sgf()),
                     .games_per_file = FLAGS_games_per_file},
          .threads = ThreadsFromFlags(),
          .games_per_thread = FLAGS_parallel_games,
          .cache_bytes = CacheBytesFromFlags(),
          .max_games_per_model = FLAGS_max_games_per_model,
          .abort_file = FLAGS_abort_file,
          .seed = SeedFromFlags(),
          .claims_seed = FLAGS_seed != 0,
          .worker_id = FLAGS_worker_id};
}

Flags RecordReadingFlags() {
  return Join({{{"base_dir"}, {"model"}},
               FlagsOf({Group::kInference}),
               {{.name = "precision", .default_value = "fp32"},
                {.name = "input_layout",
                 .own = true,
                 .help = "The order of the planes of records that do not state it. Unless given, "
                         "it is the model's."},
                {"compression"}}});
}

go::Layout RecordLayoutFromFlags(const Invocation& invocation, go::Layout of_model) {
  return invocation.Has("input_layout") ? go::ParseLayout(FLAGS_input_layout) : of_model;
}

}  // namespace kifumill::cli
