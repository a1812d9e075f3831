#include "store/ratings.h"

#include <algorithm>
#include <functional>
#include <map>

#include "rating/fit.h"
#include "store/model_names.h"

namespace kifumill::store {

std::vector<Rating> FitRatings(std::span<const PastModel> models) {
  constexpr int64_t kMaxFitted = 200;
  const auto is_rated = [](const PastModel& model) { return model.elo.has_value(); };
  int64_t remaining = std::ranges::count_if(models, is_rated);
  if (remaining == 0) return {};

  const PastModel& first = *std::ranges::find_if(models, is_rated);
  std::vector<Rating> ratings = {
      {first.matches.empty() ? std::string(kFirstModel) : first.matches[0].opponent}};
  std::vector<std::optional<double>> anchors = {0};
  std::map<std::string, size_t> numbers = {{ratings[0].model, 0}};
  std::vector<rating::Encounter> encounters;
  for (const PastModel& model : models) {
    if (model.name == ratings[0].model)
      ratings[0] = {model.name, model.step, model.training_seconds};
    if (!model.elo) continue;
    const size_t known = encounters.size();
    for (const auto& [opponent, score] : model.matches) {
      if (remaining > kMaxFitted || !numbers.contains(opponent) || score.games() == 0) continue;
      encounters.push_back({ratings.size(), numbers[opponent], score});
    }
    --remaining;
    anchors.push_back(encounters.size() == known ? model.elo : std::nullopt);
    numbers[model.name] = ratings.size();
    ratings.push_back({.model = model.name,
                       .step = model.step,
                       .training_seconds = model.training_seconds,
                       .abandoned = model.abandoned});
  }

  const rating::Fit fit(anchors, std::move(encounters));
  for (size_t i = 0; i < ratings.size(); ++i) ratings[i].estimate = fit.Rating(i).value();
  return ratings;
}

std::vector<Rating> Lineage(std::vector<Rating> ratings) {
  std::erase_if(ratings, std::mem_fn(&Rating::abandoned));
  return ratings;
}

}  // namespace kifumill::store
