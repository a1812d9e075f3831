#include "loop/rater.h"

#include <glog/logging.h>

#include "net/model_file.h"
#include "store/models.h"

namespace kifumill::loop {
namespace {

// A lost or damaged old model must not stop the run, so the newest one then stands in.
arena::Entrant OpponentAt(const Path& anchor, const RunDirectory& run,
                          const net::InferenceOptions& inference) {
  std::shared_ptr<const net::CompiledModel> model;
  try {
    model = net::ModelFollower(anchor, inference).model();
  } catch (const Error& error) {
    LOG(WARNING) << "Passing over " << error.what();
    model = net::ModelFollower(run.models(), inference).model();
  }
  return {model->name(), model};
}

}  // namespace

Rater::Rater(RunDirectory run, const RatingOptions& options, arena::MatchOptions match,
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

  const auto rated = train::LastRating(run_.history());
  Path anchor = rated ? run_.models() / (rated->first + std::string(kModelExtension))
                      : net::ListModels(run_.models()).at(0);
  if (gating) anchor = run_.models();
  match_.player = {candidate.entry.model, std::make_shared<const net::CompiledModel>(
                                              net::ParseModel(candidate.file), inference_)};
  match_.opponent = OpponentAt(anchor, run_, inference_);
  match_.seed = Mix(match_.seed + candidate.entry.step);
  const arena::MatchResult result = PlayMatch(match_, stop);
  if (result.games() < options_.games) return;

  candidate.entry.elo = (rated ? rated->second : 0) + result.elo().elo;
  candidate.entry.published = result.wins + 0.5 * result.draws >= options_.gate * result.games();
}

}  // namespace kifumill::loop
