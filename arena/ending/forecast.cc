#include "arena/ending/forecast.h"

#include <algorithm>

namespace kifumill::arena {

Forecast::Forecast(const mcts::Search& search, go::Evaluator& evaluator)
    : search_(search),
      evaluator_(evaluator),
      random_(search.position().board().hash()),
      playouts_(evaluator, random_.Next()) {}

void Forecast::Step() {
  // Few at a time, so that the first ends soon.
  constexpr size_t kPlayoutsAtOnce = 8;
  while (playouts_.under_way() < kPlayoutsAtOnce) BeginPlayout();
  playouts_.Step();
}

void Forecast::Complete(int playouts) {
  while (playouts_.all().games + static_cast<int>(playouts_.under_way()) < playouts) BeginPlayout();
  playouts_.Finish();
}

// The mean over all symmetries.
void Forecast::AskForOwners() {
  const go::InputFormat input = evaluator_.input_format();
  const go::Geometry& geometry = go::Geometry::Of(input.board_size);
  const size_t points = input.points();
  std::vector<go::PlaneBits> own(points);
  ComputePlanes(search_.position(), input.features, own);
  std::vector<go::PlaneBits> planes(go::kNumSymmetries * points);
  for (go::Symmetry symmetry = 0; symmetry < go::kNumSymmetries; ++symmetry) {
    geometry.Turn<go::PlaneBits>(symmetry, own, &planes[symmetry * points]);
  }
  std::vector<float> logits(size_t{go::kNumSymmetries} * input.moves());
  std::vector<float> values(go::kNumSymmetries);
  evaluator_.Evaluate(planes, logits, values);

  const std::vector<float>& owners = evaluator_.territory().ownership;
  predicted_owners_.assign(points, 0);
  for (go::Symmetry symmetry = 0; symmetry < go::kNumSymmetries; ++symmetry) {
    for (size_t point = 0; point < points; ++point) {
      predicted_owners_[point] +=
          owners[symmetry * points + geometry.images(symmetry)[point]] / go::kNumSymmetries;
    }
  }
}

void Forecast::BeginPlayout() {
  if (predicted_owners_.empty() && search_.Score()) AskForOwners();
  go::Move move = 0;
  double weights = 0;
  for (const mcts::Edge& edge : search_.tree().candidates(0)) {
    const double weight = static_cast<double>(edge.visits) + edge.prior;
    weights += weight;
    if (random_.Chance(weight / weights)) move = edge.move;
  }
  go::Position after = search_.position();
  after.Play(move);
  playouts_.Add(after.board(), after.to_play(), after.komi(), move);
}

float Forecast::ownership(go::Point point) const {
  if (!predicted_owners_.empty()) return predicted_owners_[point];
  return playouts_.all().Share(point, go::Color::kBlack) -
         playouts_.all().Share(point, go::Color::kWhite);
}

float Forecast::ScoreAfter(go::Move move) const {
  if (search_.Score()) {
    const std::span edges = search_.tree().candidates(0);
    const auto edge = std::ranges::find(edges, move, &mcts::Edge::move);
    if (edge == edges.end() || edge->visits == 0) return score();
    return Sign(search_.position().to_play()) * edge->score_sum / static_cast<float>(edge->visits);
  }
  // Playouts differ by far more than good moves do, so the mean of all counts as so many.
  constexpr double kPriorPlayouts = 16;
  const auto own = playouts_.by_label().find(move);
  if (own == playouts_.by_label().end()) return score();
  return static_cast<float>((own->second.score_sum + kPriorPlayouts * score()) /
                            (own->second.games + kPriorPlayouts));
}

}  // namespace kifumill::arena
