#include "settings/options/playing.h"

#include <cmath>

#include "base/text.h"
#include "net/model_file.h"
#include "settings/options/built_in.h"
#include "settings/options/game.h"
#include "settings/options/process.h"
#include "store/manifest.h"

namespace kifumill::settings {
namespace {

mcts::Algorithm AlgorithmFrom(const Settings& settings) {
  return settings.search == "gumbel" ? mcts::Algorithm::kGumbel : mcts::Algorithm::kPuct;
}

float ResignThresholdFrom(const Settings& settings) {
  return settings.resign_threshold == 0 ? 1
                                        : static_cast<float>(std::abs(settings.resign_threshold));
}

selfplay::BoardSchedule BoardsFrom(const Settings& settings) try {
  return selfplay::BoardSchedule(settings.boards);
} catch (const Error& error) {
  throw UsageError("--boards: " + error.cause());
}

// The rules of the run that holds the model, or else those that the model states.
std::optional<go::Rules> RulesOfModel(const Path& file, const net::CompiledModel& model) {
  const Path folder = canonical(file).parent_path();
  const store::RunDirectory run(folder.parent_path());
  const auto manifest = folder == run.models() ? store::ReadManifest(run) : std::nullopt;
  if (manifest) return store::RulesIn(*manifest);
  const std::map<std::string, std::string>& stated = model.provenance().settings;
  return stated.contains("rules") ? go::FindRules(stated.at("rules")) : std::nullopt;
}

store::ModelFollower Suiting(const Settings& settings, store::ModelFollower models) {
  CheckSuits(settings, models.model()->input().game());
  return models;
}

size_t CacheBytesFrom(const Settings& settings) {
  return static_cast<size_t>(settings.cache_size_mb) << 20;
}

}  // namespace

net::Precision ParsePrecision(std::string_view name) {
  return name == "fp32"   ? net::Precision::kFp32
         : name == "int8" ? net::Precision::kInt8
                          : net::Precision::kAuto;
}

net::InferenceOptions InferenceFrom(const Settings& settings) {
  if (settings.provider != "cpu" && settings.backend != "onnxruntime") {
    throw UsageError(fmt::format("--provider={} needs --backend=onnxruntime", settings.provider));
  }
  const net::InferenceOptions options = {
      .precision = ParsePrecision(settings.precision),
      .path = core::ParseKernelPath(settings.kernel),
      .backend = settings.backend == "onnxruntime" ? net::BackendKind::kOnnxRuntime
                                                   : net::BackendKind::kNative,
      .provider = settings.provider == "cuda" ? net::Provider::kCuda : net::Provider::kCpu,
      .provider_threads = ThreadsFrom(settings),
      .katago_board_size =
          settings.Knows("board_size") ? settings.board_size : game::kMaxBoardSize};
  CheckAvailable(options);
  return options;
}

Path ModelPathFrom(const Settings& settings) {
  return settings.model.empty() ? RunDirectoryFrom(settings).models() : Path(settings.model);
}

store::ModelFollower ModelFrom(const Settings& settings) {
  return Suiting(settings,
                 NamesBuiltIn(settings.model)
                     ? store::ModelFollower(BuiltInModel(InferenceFrom(settings)))
                     : store::ModelFollower(ModelPathFrom(settings), InferenceFrom(settings)));
}

Flags AnyModelFlags() {
  return Join({{{"base_dir"},
                {.name = "model",
                 .help = "A model, or a folder whose newest is taken. The default is models/, or "
                         "else the built-in model."}},
               FlagsOf({Group::kInference}),
               ModelGameFlags()});
}

store::ModelFollower AnyModelFrom(const Settings& settings) {
  const bool has_own = settings.Has("model") || settings.Has("base_dir") ||
                       !store::ListModels(ModelPathFrom(settings)).empty();
  return has_own ? ModelFrom(settings)
                 : Suiting(settings, store::ModelFollower(BuiltInModel(InferenceFrom(settings))));
}

RecordPlanes RecordPlanesFor(const Invocation& invocation, const net::CompiledModel& model) {
  if (!model.is_katagos()) return {model.input().features, model.layout()};
  const std::optional<store::RecordForm> form = FormIn(invocation.stored);
  if (!form) return {game::FeatureSet::kTacticsKomi, game::Layout::kNhwc};
  return {game::ParseFeatureSet(invocation.stored.at("input_features")), form->layout};
}

go::Rules RulesFrom(const Settings& settings) { return go::ParseRules(settings.rules); }

go::Rules RulesFor(const Settings& settings, const std::vector<ModelAndFile>& models) {
  if (settings.Knows("rules")) return RulesFrom(settings);
  std::optional<go::Rules> common;
  for (const auto& [file, model] : models) {
    const std::optional<go::Rules> of_model =
        file.empty() ? std::nullopt : RulesOfModel(file, *model);
    if (!of_model) continue;
    const go::Rules rules = *of_model;
    if (common && *common != rules) {
      throw UsageError(
          file.string(),
          fmt::format("its run has the rules {}, and another player's has {}; choose with --rules",
                      Name(rules), Name(*common)));
    }
    common = rules;
  }
  return common.value_or(RulesFrom(settings));
}

float KomiFor(const Settings& settings, const std::vector<const net::CompiledModel*>& models) {
  for (const net::CompiledModel* model : models) {
    if (!settings.Knows("komi") && model->komi()) return *model->komi();
  }
  return static_cast<float>(settings.komi);
}

arena::BotOptions BotFrom(const Settings& settings, int threads, int bots) {
  return {.algorithm = AlgorithmFrom(settings),
          .readouts = settings.num_readouts,
          .resign_threshold = ResignThresholdFrom(settings),
          .threads = threads,
          .cache_bytes = CacheBytesFrom(settings) / bots,
          .puct = {.c_puct_init = static_cast<float>(settings.c_puct_init),
                   .fpu_reduction = static_cast<float>(settings.fpu_reduction),
                   .policy_temperature = static_cast<float>(settings.policy_temperature),
                   .lcb_errors = static_cast<float>(settings.lcb_errors),
                   .transpositions = settings.transpositions},
          .score_utility = static_cast<float>(settings.score_utility)};
}

arena::BotOptions BotFor(const net::CompiledModel& model, const Settings& settings, int threads,
                         int bots) {
  arena::BotOptions bot = BotFrom(settings, threads, bots);
  if (model.input().other_game && !settings.Has("resign_threshold")) bot.resign_threshold = 1;
  return bot;
}

loop::RatingOptions RatingFrom(const Settings& settings) {
  // At a few readouts Gumbel search leans on single values, and its blunders hide a model's gains.
  arena::BotOptions bot = BotFrom(settings, 1, 1);
  bot.algorithm = mcts::Algorithm::kPuct;
  bot.cache_bytes = 0;
  return {.games = settings.rating_games,
          .share = settings.rating_share,
          .gate = settings.gate,
          .bot = bot,
          .komi = static_cast<float>(settings.komi),
          .rules = RulesFrom(settings),
          // Calibrating int8 would take longer than a few quick games.
          .inference = {net::Precision::kFp32, core::ParseKernelPath(settings.kernel)},
          .threads = ThreadsFrom(settings),
          .seed = SeedFrom(settings)};
}

std::shared_ptr<const go::OpeningBook> OpeningsFrom(const Settings& settings, int board_size,
                                                    float komi) {
  if (settings.openings.empty()) return nullptr;
  auto book = NamesBuiltIn(settings.openings)
                  ? std::make_shared<const go::OpeningBook>(BuiltInOpenings(), "the built-in book",
                                                            board_size)
                  : std::make_shared<const go::OpeningBook>(settings.openings, board_size);
  book->WarnIfMadeForOther(komi);
  return book;
}

selfplay::GameOptions GameFrom(const Settings& settings) {
  return {.search = {.algorithm = AlgorithmFrom(settings),
                     .readouts = settings.num_readouts,
                     .parallel_leaves = settings.virtual_losses,
                     .explore = true,
                     .noise_fraction = static_cast<float>(settings.noise_mix),
                     .considered_moves = settings.gumbel_moves,
                     .last_temperature = static_cast<float>(settings.gumbel_temperature),
                     .score_utility = static_cast<float>(settings.score_utility)},
          .mature_step = settings.mature_steps,
          .komi = static_cast<float>(settings.komi),
          .rules = RulesFrom(settings),
          .komi_spread = static_cast<float>(settings.komi_spread),
          .boards = BoardsFrom(settings),
          .handicap_fraction = settings.handicap_pct,
          .fork_fraction = settings.fork_pct,
          .random_start_fraction = settings.random_start_pct,
          .resign_threshold = ResignThresholdFrom(settings),
          .adjust_resign_threshold = settings.auto_resign_threshold,
          .no_resign_fraction = settings.disable_resign_pct,
          .holdout_fraction = settings.holdout_pct,
          .sgf_fraction = settings.sgf_pct,
          .full_sgf = settings.full_sgf,
          .end_settled_games = settings.end_settled_games,
          .record_ownership = settings.record_ownership,
          .td_lambda = static_cast<float>(settings.td_lambda),
          .td_sharpness = static_cast<float>(settings.td_sharpness),
          .surprise_share = static_cast<float>(settings.surprise_pct),
          .verbosity = settings.verbose};
}

selfplay::Target TargetFrom(const Settings& settings) {
  if (settings.run_forever && settings.num_examples > 0) {
    throw UsageError("--num_examples cannot end a worker that has --run_forever");
  }
  selfplay::Target target;
  if (settings.run_forever) return target;
  if (settings.num_examples > 0) target.examples_wanted = settings.num_examples;
  if (settings.num_examples == 0 || settings.Has("num_games"))
    target.games_begun = settings.num_games;
  return target;
}

selfplay::Options SelfplayFrom(const Settings& settings) {
  const store::RunDirectory run = RunDirectoryFrom(settings);
  const auto folders = [](const std::string& given, const Path& root) {
    return given.empty() ? store::GameFolders::Below(root) : store::GameFolders::Like(given);
  };
  selfplay::GameOptions game = GameFrom(settings);
  // As in Minigo, an empty --sgf_dir switches SGF off.
  if (settings.Has("sgf_dir") && settings.sgf_dir.empty()) game.sgf_fraction = 0;
  return {.model = ModelPathFrom(settings),
          .inference = InferenceFrom(settings),
          .game = game,
          .output = {.games = folders(settings.output_dir, run.selfplay()),
                     .holdout = folders(settings.holdout_dir, run.holdout()),
                     .sgf = folders(settings.sgf_dir, run.sgf()),
                     .games_per_file = settings.games_per_file},
          .threads = ThreadsFrom(settings),
          .games_per_thread = settings.parallel_games,
          .cache_bytes = CacheBytesFrom(settings),
          .max_games_per_model = settings.max_games_per_model,
          .abort_file = settings.abort_file,
          .seed = SeedFrom(settings),
          .claims_seed = settings.seed != 0,
          .worker_id = settings.worker_id};
}

Flags RecordReadingFlags() {
  return Join({{{"base_dir"}, {"model"}},
               ModelGameFlags(),
               FlagsOf({Group::kInference}),
               {{.name = "precision", .default_value = "fp32"},
                {.name = "input_layout",
                 .own = true,
                 .help = "The order of the planes of records that do not state it. Unless given, "
                         "it is the model's."},
                {"compression"}}});
}

game::Layout RecordLayoutFrom(const Settings& settings, game::Layout of_model) {
  return settings.Has("input_layout") ? game::ParseLayout(settings.input_layout) : of_model;
}

}  // namespace kifumill::settings
