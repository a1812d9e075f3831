#include "arena/referee.h"

#include "base/error.h"
#include "go/scoring.h"

namespace kifumill::arena {

Verdict RefereeGame(const Seating& seat, const go::Position& start,
                    std::span<const go::Move> opening, uint64_t seed, const std::stop_token& stop) {
  Verdict verdict = {{start.size(), start.komi()}};
  go::Position position = start;
  go::Color addressed = go::Color::kBlack;
  const auto address = [&](go::Color color) -> Contestant& { return seat(addressed = color); };
  try {
    for (const go::Color color : {go::Color::kBlack, go::Color::kWhite}) {
      address(color).NewGame(start, seed + static_cast<uint64_t>(color));
    }
    while (!position.game_over() && !stop.stop_requested()) {
      const go::Color mover = position.to_play();
      const bool dictated = position.move_number() < std::ssize(opening);
      const std::optional<go::Move> move =
          dictated ? opening[position.move_number()] : address(mover).TakeTurn(mover);
      if (!move) {
        verdict.outcome = -Sign(mover);
        verdict.record.result = mover == go::Color::kBlack ? "W+R" : "B+R";
        return verdict;
      }
      if (const go::Legality legality = position.Check(*move); legality != go::Legality::kLegal) {
        Fail("played an illegal move: {} {}", go::FormatMove(*move, start.size()),
             Describe(legality));
      }
      position.Play(*move);
      verdict.record.nodes.push_back({.move = {{mover, *move}}});
      if (dictated) address(mover).Observe({mover, *move});
      address(Opponent(mover)).Observe({mover, *move});
    }
    const float score = AreaScore(position.board(), position.komi());
    verdict.outcome = go::OutcomeOf(score);
    verdict.record.result = go::FormatScore(score);
  } catch (const Error& error) {
    verdict.at_fault = addressed;
    verdict.fault = error.what();
    verdict.record.result = "Void";
    verdict.record.comment = fmt::format("{} {}", ColorName(addressed), verdict.fault);
  }
  return verdict;
}

}  // namespace kifumill::arena
