#include "arena/ending/forecast.h"

namespace kifumill::arena {

Forecast::Forecast(const mcts::Search& search, go::Evaluator& evaluator)
    : search_(search),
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

void Forecast::BeginPlayout() {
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
  return playouts_.all().Share(point, go::Color::kBlack) -
         playouts_.all().Share(point, go::Color::kWhite);
}

float Forecast::ScoreAfter(go::Move move) const {
  // Playouts differ by far more than good moves do, so the mean of all counts as so many.
  constexpr double kPriorPlayouts = 16;
  const auto own = playouts_.by_label().find(move);
  if (own == playouts_.by_label().end()) return score();
  return static_cast<float>((own->second.score_sum + kPriorPlayouts * score()) /
                            (own->second.games + kPriorPlayouts));
}

}  // namespace kifumill::arena
