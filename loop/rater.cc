#include "loop/rater.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <glog/logging.h>

#include "net/model_file.h"
#include "store/models.h"

namespace kifumill::loop {
namespace {

constexpr int kMaxGateReadouts = 16;

// Many quick games show a trend better than a few good ones, and a young run wants its ratings
// soon. Later gains are smaller, and the blunders of so little search would hide a third of them.
int RatingReadouts(size_t earlier_ratings) { return earlier_ratings < 8 ? 4 : 8; }

}  // namespace

void Rater::Judge(train::Candidate& candidate, int64_t work, const std::stop_token& stop) {
  // The gate's own games would flatter the models that pass it, so the rating has others.
  if (options_.gate > 0) {
    candidate.entry.gate_score = ScoreAtGate(candidate, stop);
    candidate.entry.published = candidate.entry.gate_score.value_or(0) >= options_.gate;
  }
  const int64_t games = options_.gate > 0 ? options_.games : GamesDue(candidate, work);
  if (games == 0 || stop.stop_requested()) return;

  std::vector<Model> opponents = Opponents(candidate.entry.step);
  opponents.resize(std::min<size_t>(opponents.size(), games / 2));
  arena::BotOptions bot = options_.bot;
  bot.readouts = RatingReadouts(ratings_.size());
  std::vector<store::RatingMatch> matches;
  for (const Model& opponent : opponents) {
    const int64_t pairs = games / 2 / std::ssize(opponents);
    const arena::MatchResult result = Play(candidate, opponent, bot, 2 * pairs, stop);
    spent_evaluations_ += result.moves * bot.readouts;
    matches.push_back({opponent->name(), result.score});
  }
  if (matches.empty() || stop.stop_requested()) return;
  candidate.entry.matches = std::move(matches);
  SetRating(candidate.entry);
}

int64_t Rater::GamesDue(const train::Candidate& candidate, int64_t work) const {
  // Models closer than this differ by less than a match can show.
  constexpr double kLeastSpacing = 1.05;
  const int64_t last_step = ratings_.empty() ? 0 : ratings_.back().step;
  const int64_t step = candidate.entry.step;
  if (step >= last_step && step < kLeastSpacing * last_step) return 0;

  // A game has about as many moves as the board has points.
  const int64_t cost = int64_t{candidate.model->input().points()} * RatingReadouts(ratings_.size());
  const int64_t affordable =
      (static_cast<int64_t>(options_.share * work) - spent_evaluations_) / cost;
  // The first gains are large, and show in a few games.
  const int64_t least = std::min(options_.games, 10 + 2 * std::ssize(ratings_));
  return affordable < least ? 0 : std::min(affordable, 10 * options_.games);
}

// The last rated model, and the oldest that is within reach of it, so that errors do not add up
// from one rating to the next. Reach is also limited in steps: a weak model takes some games from
// any other, so it could stay within reach for ever, and hold all later ratings down.
// A lost or damaged model must not stop the run; another stands in.
std::vector<Rater::Model> Rater::Opponents(int64_t step) const {
  constexpr double kReach = 200;
  if (ratings_.empty()) {
    for (const Path& file : store::ListModels(run_.models(), run_.fs())) {
      if (Model oldest = Load(file.stem())) return {oldest};
    }
  }
  // A model that a rollback has undone may be broken, but is better than none of a like age.
  std::vector<store::Rating> rated = Lineage(ratings_);
  if (!rated.empty() && !run_.fs().Stat(ModelFile(run_, rated.back().model))) rated = ratings_;
  for (const store::Rating& last : rated | std::views::reverse) {
    const Model model = Load(last.model);
    if (!model) continue;
    for (const store::Rating& old : std::span(std::as_const(rated).data(), &last)) {
      if (old.estimate.elo < last.estimate.elo - kReach || 2 * old.step < step) continue;
      if (Model other = Load(old.model)) return {model, other};
    }
    return {model};
  }
  return {};
}

Rater::Model Rater::Load(const std::string& name) const {
  const Path file = ModelFile(run_, name);
  if (!run_.fs().Stat(file)) return nullptr;  // Pruned.
  try {
    return std::make_shared<const net::CompiledModel>(file, options_.inference, run_.fs());
  } catch (const Error& error) {
    LOG(WARNING) << "Passing over " << error.what();
    return nullptr;
  }
}

arena::MatchResult Rater::Play(const train::Candidate& candidate, const Model& opponent,
                               const arena::BotOptions& bot, int64_t games,
                               const std::stop_token& stop) const {
  // Compiled as the opponent is, so that neither has the better arithmetic.
  const auto model = std::make_shared<const net::CompiledModel>(
      train::ParseModelFile(candidate.file, candidate.extension), options_.inference);
  return arena::PlayMatch({.player = {candidate.entry.model, model, bot},
                           .opponent = {opponent->name(), opponent, bot},
                           .conditions = {.game = &model->input().game(),
                                          .komi = options_.komi,
                                          .rules = options_.rules},
                           .games = games,
                           .threads = options_.threads,
                           .seed = Mix(options_.seed + candidate.entry.step) + bot.readouts +
                                   Fingerprint(opponent->name())},
                          stop);
}

std::optional<double> Rater::ScoreAtGate(const train::Candidate& candidate,
                                         const std::stop_token& stop) const {
  const Model present = store::ModelFollower(run_.models(), options_.inference, run_.fs()).model();
  arena::BotOptions bot = options_.bot;
  bot.readouts = std::min(bot.readouts, kMaxGateReadouts);
  const arena::MatchResult result = Play(candidate, present, bot, options_.games, stop);
  if (result.games() < options_.games) return std::nullopt;
  return (result.wins + 0.5 * result.draws) / result.games();
}

void Rater::SetRating(store::HistoryEntry& entry) {
  past_.push_back({.name = entry.model, .step = entry.step, .elo = 0, .matches = entry.matches});
  std::vector<store::Rating> ratings = FitRatings(past_);
  entry.elo = past_.back().elo = ratings.back().estimate.elo;
  if (entry.published) {
    ratings_ = std::move(ratings);
  } else {
    past_.pop_back();
  }
}

}  // namespace kifumill::loop
