#include "arena/match.h"

#include <set>

#include <glog/logging.h>

#include "arena/opening.h"
#include "arena/referee.h"
#include "base/atomic_file.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/unique_name.h"
#include "go/sgf/writer.h"

namespace kifumill::arena {
namespace {

constexpr int kMaxFailuresInARow = 3;

using ModelPtr = std::shared_ptr<const net::CompiledModel>;

// The same for games that a symmetry turns into each other.
uint64_t GameIdentity(const go::GameRecord& record) {
  uint64_t least = ~uint64_t{0};
  for (go::Symmetry symmetry = 0; symmetry < go::kNumSymmetries; ++symmetry) {
    const std::span images = go::Geometry::Of(record.board_size).images(symmetry);
    uint64_t hash = 1;
    for (const go::RecordNode& node : record.nodes) hash = Mix(hash + images[node.move->move]);
    least = std::min(least, hash);
  }
  return least;
}

class Match {
 public:
  Match(const MatchOptions& options, std::stop_token stop)
      : options_(options), stop_(std::move(stop)) {}

  // One thread's share.
  void PlayGames() {
    const std::array entrants = {&options_.player, &options_.opponent};
    std::array<std::unique_ptr<Contestant>, 2> contestants;
    // Two models take turns to propose the opening, so that neither is always at home.
    std::vector<std::unique_ptr<go::Evaluator>> advisors;
    for (const Entrant* entrant : entrants) {
      if (const auto* model = std::get_if<ModelPtr>(&entrant->source))
        advisors.push_back((*model)->NewEvaluator());
    }
    const go::Position start(options_.board_size, options_.komi);
    while (const std::optional<int64_t> game = TakeGame()) {
      const auto side = [&](go::Color color) { return (*game + (color == go::Color::kWhite)) % 2; };
      const auto seat = [&](go::Color color) -> Contestant& {
        std::unique_ptr<Contestant>& contestant = contestants[side(color)];
        if (!contestant) contestant = Enter(*entrants[side(color)]);
        return *contestant;
      };
      Random pair_random(options_.seed, *game / 2);
      go::Evaluator* advisor =
          advisors.empty() ? nullptr : advisors[*game / 2 % advisors.size()].get();
      const std::vector<go::Move> opening =
          RandomOpening(start, options_.opening_moves, advisor, pair_random);
      Verdict verdict =
          RefereeGame(seat, start, opening, pair_random.Next() + 4 * (*game % 2), stop_);
      if (stop_.stop_requested()) return;

      verdict.record.black = entrants[side(go::Color::kBlack)]->name;
      verdict.record.white = entrants[side(go::Color::kWhite)]->name;
      if (verdict.at_fault) contestants[side(*verdict.at_fault)].reset();
      if (!options_.sgf_dir.empty()) {
        WriteFileAtomically(options_.sgf_dir / (UniqueName() + ".sgf"), FormatSgf(verdict.record));
      }
      Count(*game, verdict);
    }
  }

  const MatchResult& result() const { return result_; }

 private:
  std::unique_ptr<Contestant> Enter(const Entrant& entrant) const {
    if (const auto* model = std::get_if<ModelPtr>(&entrant.source)) {
      return MakeModelContestant(**model, options_.bot, stop_);
    }
    return MakeEngineContestant(std::get<EngineCommand>(entrant.source), stop_);
  }

  std::optional<int64_t> TakeGame() {
    const std::scoped_lock lock(mutex_);
    if (begun_ == options_.games || failures_in_a_row_ >= kMaxFailuresInARow) return std::nullopt;
    return begun_++;
  }

  void Count(int64_t game, const Verdict& verdict) {
    const std::scoped_lock lock(mutex_);
    if (verdict.at_fault) {
      const auto& name =
          verdict.at_fault == go::Color::kBlack ? verdict.record.black : verdict.record.white;
      LOG(WARNING) << result_.failures.emplace_back(
          fmt::format("game {} is void: {} {}", game + 1, name, verdict.fault));
      ++failures_in_a_row_;
      return;
    }
    failures_in_a_row_ = 0;
    const float outcome = game % 2 == 0 ? verdict.outcome : -verdict.outcome;
    ++(outcome > 0 ? result_.wins : outcome < 0 ? result_.losses : result_.draws);
    result_.distinct += seen_.emplace(GameIdentity(verdict.record), game % 2).second;
    if (progress_.due()) {
      progress_.Show(
          fmt::format("{} wins, {} losses, {} draws", result_.wins, result_.losses, result_.draws),
          static_cast<double>(result_.games()) / static_cast<double>(options_.games));
    }
  }

  const MatchOptions& options_;
  std::stop_token stop_;
  std::mutex mutex_;
  int64_t begun_ = 0;
  int failures_in_a_row_ = 0;
  std::set<std::pair<uint64_t, int64_t>> seen_;
  MatchResult result_;
  Progress progress_;
};

}  // namespace

void CheckEntrants(const MatchOptions& options) {
  for (const Entrant* entrant : {&options.player, &options.opponent}) {
    const auto* model = std::get_if<ModelPtr>(&entrant->source);
    if (model && (*model)->input().board_size != options.board_size) {
      Fail("{} is for board size {}, and the match is on {}", entrant->name,
           (*model)->input().board_size, options.board_size);
    }
  }
}

MatchResult PlayMatch(const MatchOptions& options, const std::stop_token& stop) {
  CheckEntrants(options);
  Match match(options, stop);
  ThreadPool(options.threads).ForEach(options.threads, [&](int64_t) { match.PlayGames(); });
  return match.result();
}

}  // namespace kifumill::arena
