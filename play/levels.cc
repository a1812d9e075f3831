#include "play/levels.h"

#include <algorithm>
#include <cmath>

#include "arena/ending/outlook.h"
#include "go/pass_alive.h"
#include "go/tactics.h"

namespace kifumill::play {
namespace {

// Even a beginner sees a large chain in atari, whoever's it is.
bool IsLastLibertyOfLargeChain(const go::Board& board, go::Point point) {
  constexpr size_t kLargeChain = 3;
  return std::ranges::any_of(board.geometry().neighbors(point), [&](go::Point stone) {
    return stone < board.points() && board.at(stone) != go::Color::kEmpty &&
           board.liberties(stone) == 1 && ChainAt(board, stone).size() >= kLargeChain;
  });
}

bool IsAloneOnFirstLine(const go::Board& board, go::Point point) {
  bool is_on_first_line = false;
  for (const go::Point neighbor : board.geometry().neighbors(point)) {
    if (neighbor == board.points()) {
      is_on_first_line = true;
    } else if (board.at(neighbor) != go::Color::kEmpty) {
      return false;
    }
  }
  return is_on_first_line;
}

// The moves that a weak player might think of: none fills an eye, gives stones away, stands alone
// on the edge or lies in a settled territory.
std::vector<go::Point> SensibleMoves(const go::Position& position, const arena::Outlook& outlook) {
  constexpr float kSettled = 0.9F;
  const go::Board& board = position.board();
  const go::Ownership certain = PassAliveOwnership(board);
  std::vector<go::Point> moves;
  for (go::Point point = 0; point < board.points(); ++point) {
    const bool is_settled =
        certain[point] != go::Color::kEmpty ||
        (!outlook.ownership.empty() && std::abs(outlook.ownership[point]) > kSettled);
    if (!is_settled && position.Check(point) == go::Legality::kLegal &&
        !FillsOwnEye(position, point) && !IsSelfAtari(board, point, position.to_play()) &&
        !IsAloneOnFirstLine(board, point)) {
      moves.push_back(point);
    }
  }
  return moves;
}

// Empty if no move is sensible.
std::optional<go::Move> NoticedMove(double attention, arena::Bot& bot, Random& random) {
  // The policy's temperature, which makes even the attentive vary their games.
  constexpr double kWhim = 0.6;
  const go::Position& position = bot.position();
  const arena::Outlook outlook = arena::OutlookOf(position, bot.evaluator());
  std::vector<go::Point> moves = SensibleMoves(position, outlook);
  if (moves.empty()) return std::nullopt;
  // The network's first choice may be what makes a territory safe, or a good sacrifice.
  const auto favourite =
      static_cast<go::Move>(std::ranges::max_element(outlook.logits) - outlook.logits.begin());
  if (favourite != position.pass() && position.Check(favourite) == go::Legality::kLegal &&
      std::ranges::count(moves, favourite) == 0) {
    moves.push_back(favourite);
  }

  random.Shuffle(moves);
  const double noticed = attention * static_cast<double>(moves.size());
  std::optional<std::pair<double, go::Move>> best;
  for (int i = 0; i < std::ssize(moves); ++i) {
    if (i >= noticed && !IsLastLibertyOfLargeChain(position.board(), moves[i])) continue;
    const std::pair liking(outlook.logits[moves[i]] + kWhim * random.Gumbel(), moves[i]);
    if (!best || liking > *best) best = liking;
  }
  return best->second;
}

}  // namespace

std::optional<go::Move> MoveAtLevel(const Level& level, arena::Bot& bot, Random& random,
                                    const arena::Interrupt& interrupt) {
  const go::Position& position = bot.position();
  const auto noticed =
      level.readouts == 1 ? NoticedMove(level.attention, bot, random) : std::nullopt;
  if (noticed && position.consecutive_passes() == 0) return noticed;

  // Every level knows when a game is over.
  bot.Think(level.readouts, interrupt);
  const std::optional<go::Move> best = bot.ChooseMove(interrupt, interrupt);
  if (!best || best == position.pass()) return best;
  return noticed ? noticed : bot.Varied(*best);
}

}  // namespace kifumill::play
