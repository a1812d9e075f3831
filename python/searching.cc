// Search for Python: of many positions with a model, or step by step.

#include <cmath>
#include <list>

#include "go/features.h"
#include "mcts/board_batches.h"
#include "python/arrays.h"
#include "python/flags.h"
#include "python/relay.h"
#include "settings/options/game.h"
#include "settings/options/playing.h"
#include "settings/options/process.h"

namespace kifumill::python {
namespace {

using Positions = std::vector<go::Position>;

// Self-play's search goes by the step of the `model`, which is null where Python evaluates.
mcts::SearchOptions SearchFrom(const settings::Settings& settings, bool explore,
                               const net::CompiledModel* model) {
  const selfplay::GameOptions game = GameFrom(settings);
  if (explore) {
    return game.SearchAt(model ? model->step()
                               : StepOfNewestModel(RunDirectoryFrom(settings)).value_or(0));
  }
  mcts::SearchOptions options = game.search;
  options.explore = false;
  options.puct = BotFrom(settings, /*threads=*/1).puct;
  return options;
}

void CheckOneBoard(const Positions& positions) {
  for (const go::Position& position : positions) {
    if (position.size() == positions.front().size()) continue;
    throw settings::UsageError("these positions must all be on one board");
  }
}

// What a search knows at its root, by move.
struct RootReport {
  mcts::SearchResult result;
  std::vector<int64_t> visits;
  std::vector<float> priors;
  std::vector<float> values;  // For Black.
};

RootReport ReportOf(const mcts::Search& search, const mcts::SearchOptions& options,
                    Random& random) {
  const size_t moves = search.position().game().moves();
  RootReport report = {.result = search.Result(random),
                       .visits = std::vector<int64_t>(moves),
                       .priors = std::vector<float>(moves),
                       .values = std::vector<float>(moves, kMissing<float>)};
  // The tree has them with the temperature, and the caller wants the network's own.
  const float power =
      options.algorithm == mcts::Algorithm::kPuct ? options.puct.policy_temperature : 1;
  float sum = 0;
  for (const mcts::Edge& edge : search.tree().edges(0)) {
    sum += report.priors[edge.move] = std::pow(edge.prior, power);
  }
  for (float& prior : report.priors) prior /= sum;
  for (const mcts::MoveStatistics& move : search.Statistics(moves)) {
    report.visits[move.move] = move.visits;
    report.values[move.move] = move.value * Sign(search.position().to_play());
  }
  return report;
}

// In the order of kifumill.Result.
nb::tuple FieldsOf(const go::Position& position, RootReport report) {
  const auto by_move = [](auto& values) {
    return ToNumpy(Array{{values.size()}, std::move(values)});
  };
  mcts::SearchResult& result = report.result;
  return nb::make_tuple(go::Position(position), result.move, result.value, result.score,
                        by_move(result.policy), by_move(report.visits), by_move(report.priors),
                        by_move(report.values));
}

// A model or a function, and the settings to search with it.
class Searcher {
 public:
  Searcher(const Words& words, nb::object function, bool explore)
      : settings_(InvokeSearch(words).settings),
        function_(std::move(function)),
        cache_(static_cast<size_t>(settings_.cache_size_mb) << 20, go::kMaxMoves),
        seed_(SeedFrom(settings_)) {
    if (function_.is_none()) model_ = WithoutGil([&] { return ModelFrom(settings_).model(); });
    if (model_) settings::RequireGo("search", model_->input().game().name());
    options_ = SearchFrom(settings_, explore, model_.get());
  }

  nb::list Search(const Positions& positions) {
    const auto model = ModelFor(positions);
    const int64_t count = std::ssize(positions);
    const auto threads = static_cast<int>(std::clamp<int64_t>(count, 1, ThreadsFrom(settings_)));
    Job job = {.model = *model,
               .positions = positions,
               .reports = std::vector<RootReport>(count),
               .at_once = std::min<int64_t>(settings_.parallel_games, (count - 1) / threads + 1)};
    relay_.Serve([&](const std::stop_token& stop) {
      ThreadPool(threads).ForEach(threads, [&](int64_t) { Work(job, stop); });
    });
    searches_ += count;
    nb::list results;
    for (int64_t i = 0; i < count; ++i) {
      results.append(FieldsOf(positions[i], std::move(job.reports[i])));
    }
    return results;
  }

  // The policies, the values and the scores, if it predicts them.
  nb::tuple Evaluate(const Positions& positions) {
    if (positions.empty()) throw settings::UsageError("there are no positions to evaluate");
    CheckOneBoard(positions);
    const auto model = ModelFor(positions);
    const size_t count = positions.size();
    const size_t moves = positions.front().pass() + 1;
    std::vector<float> policies(count * moves);
    std::vector<float> values(count);
    std::vector<float> scores;
    relay_.Serve([&](const std::stop_token&) {
      const auto evaluator = model->OnBoard(positions.front().size())->NewEvaluator();
      const game::InputFormat input = evaluator->input_format();
      const size_t words = input.words();
      std::vector<game::PlaneBits> planes(count * words);
      for (size_t i = 0; i < count; ++i) {
        ComputePlanes(positions[i], input.features, std::span(planes).subspan(i * words, words));
      }
      evaluator->Evaluate(planes, policies, values);
      for (size_t i = 0; i < count; ++i)
        game::Softmax(std::span(policies).subspan(i * moves, moves));
      scores = evaluator->territory().scores;
    });
    evaluations_ += std::ssize(positions);
    return nb::make_tuple(ToNumpy(Array{{count, moves}, std::move(policies)}),
                          ToNumpy(Array{{count}, std::move(values)}),
                          scores.empty() ? nb::none() : ToNumpy(Array{{count}, scores}));
  }

  int64_t evaluations() const { return evaluations_; }

 private:
  struct Job {
    const net::CompiledModel& model;
    const Positions& positions;
    std::vector<RootReport> reports;
    int64_t at_once;  // For each thread.
    std::atomic<size_t> next = 0;
  };
  struct Task {
    size_t index;
    Random random;
    mcts::Search search;
  };

  std::shared_ptr<const net::CompiledModel> ModelFor(const Positions& positions) {
    // A function may have learnt since the last call, so the cache must take it for a new one.
    if (!model_) {
      return relay_.NewModel(
          {.input = {.features = game::ParseFeatureSet(settings_.input_features)}}, function_);
    }
    for (const go::Position& position : positions) {
      if (!model_->Misjudges(position.komi()) || std::exchange(has_warned_, true)) continue;
      model_->WarnIfTrainedAtOther(position.komi());
    }
    return model_;
  }

  void Work(Job& job, const std::stop_token& stop) {
    mcts::BoardBatches batch([&](int board) { return job.model.OnBoard(board)->NewEvaluator(); },
                             cache_);
    std::list<Task> tasks;
    while (!stop.stop_requested()) {
      while (std::ssize(tasks) < job.at_once) {
        const size_t index = job.next++;
        if (index >= job.positions.size()) break;
        tasks.push_back({index, Random(seed_, searches_ + index),
                         mcts::Search(job.positions[index], options_)});
      }
      if (tasks.empty()) break;
      for (Task& task : tasks) batch.Collect(task.search, task.random);
      batch.Evaluate();
      batch.Deliver();
      for (Task& task : tasks) {
        if (task.search.done())
          job.reports[task.index] = ReportOf(task.search, options_, task.random);
      }
      tasks.remove_if([](const Task& task) { return task.search.done(); });
    }
    evaluations_ += batch.evaluations();
  }

  const settings::Settings settings_;
  mcts::SearchOptions options_;
  const nb::object function_;
  Relay relay_;
  std::shared_ptr<const net::CompiledModel> model_;  // Null for a function.
  mcts::EvaluationCache cache_;
  const uint64_t seed_;
  uint64_t searches_ = 0;
  std::atomic<int64_t> evaluations_ = 0;
  bool has_warned_ = false;
};

// Searches whose leaves the caller evaluates.
class SteppedSearch {
 public:
  SteppedSearch(const Positions& positions, const Words& words, bool explore) {
    CheckOneBoard(positions);
    const settings::Settings settings = InvokeSearch(words).settings;
    options_ = SearchFrom(settings, explore, /*model=*/nullptr);
    random_ = Random(SeedFrom(settings));
    for (const go::Position& position : positions) searches_.emplace_back(position, options_);
  }

  // nanobind would otherwise take the list for one that can be copied.
  SteppedSearch(const SteppedSearch&) = delete;

  Positions Leaves() {
    while (waiting_.empty() && !std::ranges::all_of(searches_, &mcts::Search::done)) {
      for (mcts::Search& search : searches_) {
        mcts::Leaf leaf;
        while (search.SelectLeaf(leaf, random_)) waiting_.emplace_back(&search, leaf);
      }
    }
    Positions leaves;
    for (const auto& [search, leaf] : waiting_) leaves.push_back(go::AsGo(*leaf.position));
    return leaves;
  }

  void Expand(const nb::tuple& given) {
    if (waiting_.empty()) throw settings::UsageError("no leaves wait; call leaves() first");
    const size_t moves = waiting_.front().second.position->game().moves();
    FunctionOutputs outputs = OutputsOf(given, waiting_.size(), moves);
    game::TakeOutputs(outputs.policies, outputs.values);
    for (size_t i = 0; const auto& [search, leaf] : waiting_) {
      search->Expand(leaf, std::span(outputs.policies).subspan(i * moves, moves), outputs.values[i],
                     outputs.scores.empty() ? std::nullopt : std::optional(outputs.scores[i]));
      ++i;
    }
    waiting_.clear();
  }

  nb::list Results() {
    CheckNoneWaits();
    nb::list results;
    for (const mcts::Search& search : searches_) {
      if (search.tree().empty()) throw settings::UsageError("the roots have yet to be evaluated");
      results.append(FieldsOf(go::AsGo(search.position()), ReportOf(search, options_, random_)));
    }
    return results;
  }

  // Drops each search that gets no move.
  void Play(const std::vector<std::optional<int>>& moves) {
    CheckNoneWaits();
    if (moves.size() != searches_.size()) {
      throw settings::UsageError(fmt::format("there must be {} moves", searches_.size()));
    }
    for (size_t i = 0; const mcts::Search& search : searches_) {
      if (const std::optional<int> move = moves[i++]) LegalMove(go::AsGo(search.position()), *move);
    }
    auto search = searches_.begin();
    for (const std::optional<int> move : moves) {
      if (move) search->Play(*move);
      search = move ? std::next(search) : searches_.erase(search);
    }
  }

 private:
  void CheckNoneWaits() const {
    if (!waiting_.empty()) throw settings::UsageError("leaves wait; call expand() first");
  }

  mcts::SearchOptions options_;
  Random random_{0};
  std::list<mcts::Search> searches_;
  std::vector<std::pair<mcts::Search*, mcts::Leaf>> waiting_;
};

}  // namespace

void BindSearch(nb::module_& module) {
  nb::class_<Searcher>(module, "Searcher")
      .def(nb::init<const Words&, nb::object, bool>(), nb::arg("flags"), nb::arg("evaluate").none(),
           nb::arg("explore"))
      .def("search", &Searcher::Search)
      .def("evaluate", &Searcher::Evaluate)
      .def_prop_ro("evaluations", &Searcher::evaluations);
  nb::class_<SteppedSearch>(module, "Search")
      .def(nb::init<const Positions&, const Words&, bool>())
      .def("leaves", &SteppedSearch::Leaves)
      .def("expand", &SteppedSearch::Expand)
      .def("results", &SteppedSearch::Results)
      .def("play", &SteppedSearch::Play);
}

}  // namespace kifumill::python
