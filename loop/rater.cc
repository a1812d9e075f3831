#include "loop/rater.h"

#include <glog/logging.h>

#include "net/model_file.h"
#include "store/models.h"

namespace kifumill::loop {
namespace {

struct Anchor {
  std::shared_ptr<const net::CompiledModel> model;
  std::optional<double> elo;  // Empty if it has no place on the run's scale.
};

// A lost or damaged old model must not stop the run, so an earlier one stands in, with its own
// rating. The first model's is 0.
std::optional<Anchor> LastUsableRated(const store::RunDirectory& run,
                                      const net::InferenceOptions& inference) {
  std::vector<store::Rating> anchors = Ratings(run);
  const bool has_scale = !anchors.empty();
  for (const Path& file : store::ListModels(run.models(), run.fs())) {
    // Until a rating is given, the oldest model that can play sets the scale.
    if (has_scale && store::ModelNumber(file.filename().native()) != 0) break;
    anchors.push_back({file.stem(), 0});
  }
  for (const auto& [name, elo] : anchors) {
    try {
      return Anchor{
          std::make_shared<const net::CompiledModel>(ModelFile(run, name), inference, run.fs()),
          elo};
    } catch (const Error& error) {
      LOG(WARNING) << "Passing over " << error.what();
    }
  }
  return std::nullopt;
}

Anchor Newest(const store::RunDirectory& run, const net::InferenceOptions& inference) {
  const auto model = store::ModelFollower(run.models(), inference, run.fs()).model();
  const std::vector<store::Rating> ratings = Ratings(run);
  const auto rated = std::ranges::find(ratings, model->name(), &store::Rating::model);
  if (rated != ratings.end()) return {model, rated->elo};
  const bool sets_scale = ratings.empty() || store::ModelNumber(model->name()) == 0;
  return {model, sets_scale ? std::optional(0.0) : std::nullopt};
}

}  // namespace

Rater::Rater(store::RunDirectory run, const RatingOptions& options, arena::MatchOptions match,
             const net::InferenceOptions& inference)
    : run_(std::move(run)), options_(options), match_(std::move(match)), inference_(inference) {
  match_.games = options.games;
}

void Rater::Judge(train::Candidate& candidate, int64_t evaluations, const std::stop_token& stop) {
  const bool gating = options_.gate > 0;
  // A game has about as many moves as the board has points.
  const double cost = static_cast<double>(options_.games) * match_.board_size * match_.board_size *
                      match_.bot.readouts;
  candidate.entry.published = !gating;
  const bool due =
      gating || spent_evaluations_ + cost <= options_.share * static_cast<double>(evaluations);
  if (!due || stop.stop_requested()) return;
  spent_evaluations_ += cost;

  const std::optional<Anchor> anchor =
      gating ? Newest(run_, inference_) : LastUsableRated(run_, inference_);
  if (!anchor) return;
  match_.player = {candidate.entry.model, std::make_shared<const net::CompiledModel>(
                                              net::ParseModel(candidate.file), inference_)};
  match_.opponent = {anchor->model->name(), anchor->model};
  match_.seed = Mix(match_.seed + candidate.entry.step);
  const arena::MatchResult result = PlayMatch(match_, stop);
  if (result.games() < options_.games) return;

  if (anchor->elo) candidate.entry.elo = *anchor->elo + result.elo().elo;
  candidate.entry.published = result.wins + 0.5 * result.draws >= options_.gate * result.games();
}

}  // namespace kifumill::loop
