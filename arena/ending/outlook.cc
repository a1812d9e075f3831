#include "arena/ending/outlook.h"

#include <cmath>
#include <numeric>

namespace kifumill::arena {
namespace {

// `images` has a row for each symmetry, with an entry for each point and perhaps for the pass.
std::vector<float> MeanOverSymmetries(std::span<const float> images, const go::Geometry& geometry) {
  std::vector<float> mean(images.size() / go::kNumSymmetries);
  for (go::Symmetry symmetry = 0; symmetry < go::kNumSymmetries; ++symmetry) {
    const std::span row = images.subspan(symmetry * mean.size(), mean.size());
    for (size_t i = 0; i < mean.size(); ++i) {
      mean[i] += row[geometry.images(symmetry)[i]] / go::kNumSymmetries;
    }
  }
  return mean;
}

}  // namespace

Outlook OutlookOf(const go::Position& position, go::Evaluator& evaluator) {
  const go::InputFormat input = evaluator.input_format();
  const go::Geometry& geometry = position.board().geometry();
  const size_t points = input.points();
  std::vector<go::PlaneBits> own(points);
  ComputePlanes(position, input.features, own);
  std::vector<go::PlaneBits> planes(go::kNumSymmetries * points);
  for (go::Symmetry symmetry = 0; symmetry < go::kNumSymmetries; ++symmetry) {
    geometry.Turn<go::PlaneBits>(symmetry, own, &planes[symmetry * points]);
  }
  std::vector<float> logits(size_t{go::kNumSymmetries} * input.moves());
  std::vector<float> values(go::kNumSymmetries);
  evaluator.Evaluate(planes, logits, values);

  Outlook outlook = {.logits = MeanOverSymmetries(logits, geometry)};
  const go::Territory& territory = evaluator.territory();
  if (territory.empty()) return outlook;
  outlook.score =
      std::reduce(territory.scores.begin(), territory.scores.end()) / go::kNumSymmetries;
  outlook.ownership = MeanOverSymmetries(territory.ownership, geometry);
  return outlook;
}

float EvenKomi(const go::Position& position, go::Evaluator& evaluator) {
  const Outlook outlook = OutlookOf(
      go::Position(position.board(), position.to_play(), position.area_komi()), evaluator);
  if (!outlook.score || !std::isfinite(*outlook.score)) return position.area_komi();
  return std::floor(position.area_komi() + *outlook.score) + 0.5F;
}

}  // namespace kifumill::arena
