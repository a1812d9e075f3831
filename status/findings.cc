#include "status/findings.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/text.h"
#include "game/game.h"
#include "store/disk_space.h"

namespace kifumill::status {
namespace {

using Verdict = std::optional<Finding>;

// Fewer games could be one-sided by chance, or by a first model's whim.
constexpr int64_t kLeastGames = 100;

double NumberIn(const Symptoms& run, const std::string& setting, double otherwise) {
  const auto found = run.settings.find(setting);
  return found == run.settings.end() ? otherwise
                                     : ParseNumber<double>(found->second).value_or(otherwise);
}

// In other games, it may be in the rules that one side wins, and there is no komi to change that.
bool PlaysGo(const Symptoms& run) { return store::GameIn(run.settings) == game::kGo; }

Verdict OneSideWins(const Symptoms& run) {
  if (!PlaysGo(run)) return std::nullopt;
  constexpr double kLopsided = 0.97;
  const int64_t wins = std::max(run.black_wins, run.white_wins);
  if (run.games < kLeastGames || wins < kLopsided * run.games) return std::nullopt;
  const bool is_white = run.white_wins > run.black_wins;
  const std::string komi =
      run.settings.contains("komi") ? ", which is " + Excerpt(run.settings.at("komi")) : "";
  return Finding{
      .kind = "one_side_wins",
      .message = fmt::format("{} won {} of the newest {} games, so the value has nothing to learn.",
                             is_white ? "White" : "Black", wins, run.games),
      .advice = fmt::format("Start a run with a {} --komi than this one's{}.",
                            is_white ? "lower" : "higher", komi)};
}

Verdict GamesEndAtOnce(const Symptoms& run) {
  if (!PlaysGo(run) || run.games < kLeastGames || 2 * run.short_games < run.games)
    return std::nullopt;
  return Finding{.kind = "games_end_at_once",
                 .message = fmt::format(
                     "{} of the newest {} games ended at once; the mean is {:.0f} moves.",
                     run.short_games, run.games, static_cast<double>(run.moves) / run.games),
                 .advice = "Check --komi. If it is fair, bring --resign_threshold nearer to 1."};
}

Verdict RatingHasStalled(const Symptoms& run) {
  constexpr size_t kLeastRatings = 5;
  // After hours a healthy run still gains about 200 Elo in two doublings of its steps, and the
  // figure is uncertain by about 50.
  constexpr double kLeastGain = 50;
  if (run.ratings.size() <= kLeastRatings) return std::nullopt;
  // The scale's first model may come from elsewhere, with steps that the history does not give.
  const int64_t first_step = run.models.front().step;
  const int64_t quarter = first_step + (run.ratings.back().step - first_step) / 4;
  const auto later =
      std::ranges::find_if(run.ratings.begin() + 1, run.ratings.end(),
                           [&](const auto& rating) { return rating.step > quarter; });
  if (run.ratings.end() - later < 3) return std::nullopt;
  // Means of a few, since one rating rests on few games.
  const auto mean_before = [&](auto end) {
    const auto count = std::min<ptrdiff_t>(end - run.ratings.begin(), 3);
    double sum = 0;
    for (const store::Rating& rating : std::span(end - count, end)) sum += rating.estimate.elo;
    return sum / static_cast<double>(count);
  };
  const double gain = mean_before(run.ratings.end()) - mean_before(later);
  if (gain >= kLeastGain) return std::nullopt;
  return Finding{
      .kind = "rating_stalled",
      .message = fmt::format("The rating has stopped rising: it moved by {:+.0f} Elo between steps "
                             "{} and {}.",
                             gain, later[-1].step, run.ratings.back().step),
      .advice =
          "In a young run, check --learning_rate. In an old one, raise --num_readouts, or "
          "--grow_to for a larger network."};
}

Verdict Overfits(const Symptoms& run) {
  constexpr size_t kModelsToAgree = 3;
  if (run.models.size() < kModelsToAgree) return std::nullopt;
  const auto training_loss = [](const store::PastModel& m) {
    return m.losses.policy + m.losses.value;
  };
  const auto holdout_loss = [](const store::HoldoutScores& scores) {
    return scores.policy_loss + scores.target_value_loss;
  };
  for (const store::PastModel& model : std::span(run.models).last(kModelsToAgree)) {
    if (!model.holdout || model.holdout->games < 1) return std::nullopt;
    // The loss on one game strays by about 0.5, and this allows three times that.
    const double allowed = 0.3 + 1.5 / std::sqrt(model.holdout->games);
    if (holdout_loss(*model.holdout) - training_loss(model) < allowed) return std::nullopt;
  }
  const store::PastModel& newest = run.models.back();
  const store::HoldoutScores holdout = newest.holdout.value_or(store::HoldoutScores());
  return Finding{
      .kind = "overfits",
      .message = fmt::format("The network overfits: its loss is {:.2f} in training, but {:.2f} on "
                             "{} of the same age.",
                             training_loss(newest), holdout_loss(holdout),
                             Counted(holdout.games, "held-out game")),
      .advice = "Lower --train_ratio, or raise --min_window and --window."};
}

// A role is idle once it has missed several of the run's recent models.
double IdleSeconds(const Symptoms& run) {
  constexpr double kLeastSeconds = 60;
  if (run.models.size() < 2) return kLeastSeconds;
  const size_t count = std::min<size_t>(run.models.size() - 1, 10);
  const double seconds =
      run.models.back().training_seconds - run.models.end()[-1 - count].training_seconds;
  return std::max(kLeastSeconds, 5 * seconds / static_cast<double>(count));
}

bool IsAtWork(std::optional<double> idle, const Symptoms& run) {
  return idle && *idle < IdleSeconds(run);
}

Verdict TrainerStarves(const Symptoms& run) {
  if (!run.has_trainer || !run.trainer_idle || IsAtWork(run.trainer_idle, run)) return std::nullopt;
  const std::string waiting = "The trainer has waited for " + FormatDuration(*run.trainer_idle);
  if (IsAtWork(run.gather_idle, run)) return std::nullopt;
  const bool games_wait =
      run.workers_idle && *run.workers_idle < run.gather_idle.value_or(INFINITY);
  if (games_wait && !run.has_gather) {
    return Finding{.kind = "trainer_starves",
                   .message = waiting + ", and nothing gathers the games that have come.",
                   .advice = "Start 'kifumill gather --interval=2s' on this run."};
  }
  if (IsAtWork(run.workers_idle, run)) return std::nullopt;
  return Finding{.kind = "trainer_starves",
                 .message = waiting + ", and no game has come.",
                 .advice =
                     "Start 'kifumill selfplay --run_forever' on this run, or give its workers "
                     "more cores or fewer --num_readouts."};
}

Verdict WorkersStarve(const Symptoms& run) {
  if (run.models.empty() || run.has_trainer || IsAtWork(run.trainer_idle, run) ||
      !IsAtWork(run.workers_idle, run)) {
    return std::nullopt;
  }
  return Finding{.kind = "workers_starve",
                 .message = fmt::format("Games are coming, but no model has for {}.",
                                        FormatDuration(run.trainer_idle.value_or(0))),
                 .advice = "Start 'kifumill train' on this run, unless only data is wanted."};
}

Verdict TrainerIsBehind(const Symptoms& run) {
  if (run.models.size() < 2) return std::nullopt;
  const int64_t backlog = run.models.back().backlog;
  const size_t earlier = std::min<size_t>(run.models.size() - 1, 10);
  // A backlog that shrinks is being dealt with.
  if (backlog <= NumberIn(run, "window", INFINITY) ||
      backlog < run.models.end()[-1 - earlier].backlog) {
    return std::nullopt;
  }
  return Finding{
      .kind = "trainer_behind",
      .message = fmt::format("The trainer cannot keep up: {} examples wait for it, so each gets "
                             "fewer draws than it has earned.",
                             backlog),
      .advice = "Lower --train_ratio, raise --num_readouts, or give the trainer more --threads."};
}

Verdict DiskRunsOut(const Symptoms& run) {
  constexpr double kWarningSeconds = 3600;
  const double budget = NumberIn(run, "max_disk_mb", 0) * (1 << 20);
  const auto size = static_cast<double>(run.bytes_of_run);
  const bool is_over_budget = budget > 0 && size > 1.5 * budget;
  const char* advice = is_over_budget
                           ? "Make room, or lower --window, which pruning spares."
                           : "Make room, or give a --max_disk_mb that the disk can hold.";
  if (run.room_on_disk == 0) {
    return Finding{
        .kind = "disk_runs_out", .message = "The disk is nearly full.", .advice = advice};
  }
  const auto room = static_cast<double>(run.room_on_disk);
  if (!run.bytes_per_second || room > kWarningSeconds * *run.bytes_per_second ||
      (budget > 0 && budget <= room + size && !is_over_budget)) {
    return std::nullopt;
  }
  return Finding{
      .kind = "disk_runs_out",
      .message = fmt::format("The disk runs out: {}.",
                             store::DescribeForecast(run.room_on_disk, *run.bytes_per_second)),
      .advice = advice};
}

}  // namespace

std::vector<Finding> Diagnose(const Symptoms& symptoms) {
  std::vector<Finding> findings;
  for (const auto check : {OneSideWins, GamesEndAtOnce, RatingHasStalled, Overfits, TrainerStarves,
                           WorkersStarve, TrainerIsBehind, DiskRunsOut}) {
    if (Verdict finding = check(symptoms)) findings.push_back(std::move(*finding));
  }
  return findings;
}

nlohmann::ordered_json FindingsJson(std::span<const Finding> findings) {
  auto list = nlohmann::ordered_json::array();
  for (const auto& [kind, message, advice] : findings) {
    list.push_back({{"kind", kind}, {"message", message}, {"advice", advice}});
  }
  return list;
}

}  // namespace kifumill::status
