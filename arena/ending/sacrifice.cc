#include "arena/ending/sacrifice.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/random.h"
#include "go/pass_alive.h"
#include "go/tactics.h"

namespace kifumill::arena {
namespace {

// An eye of seven points or more lives, whatever its shape.
constexpr size_t kLargestSacrifice = 6;
// The points of a fight: that eye, and a few liberties more.
constexpr size_t kLargestFight = 10;
constexpr go::Point kNoKo = -1;

std::set<go::Point> Beside(const go::Board& board, go::Point stone, go::Color wanted) {
  std::set<go::Point> found;
  for (const go::Point point : ChainAt(board, stone)) {
    for (const go::Point neighbor : board.geometry().neighbors(point)) {
      if (board.at(neighbor) == wanted) found.insert(neighbor);
    }
  }
  return found;
}

// Tries every order of moves on a few points. What it cannot prove counts for the defender.
class FightReader {
 public:
  FightReader(std::set<go::Point> points, go::Point victim, go::Color attacker, KoThreats threats)
      : points_(std::move(points)), victim_(victim), attacker_(attacker), threats_(threats) {}

  // With the defender to move.
  bool IsCaptured(const go::Board& board) {
    // A line that ran into an open question may succeed once that is answered.
    for (size_t known = 0;; known = won_.size()) {
      tried_.clear();
      if (!DefenceHolds(board, kNoKo)) return true;
      if (won_.size() == known) return false;
    }
  }

 private:
  // Returns the point on which the stone could be taken straight back.
  static go::Point PlayAndFindKo(go::Board& board, go::Point point, go::Color color) {
    const bool is_ko = board.Place(point, color) == 1 && board.liberties(point) == 1 &&
                       board.next_in_chain(point) == point;
    return is_ko ? board.TwoLiberties(point).first : kNoKo;
  }

  static bool MayPlay(const go::Board& board, go::Point point, go::Color color, go::Point ko) {
    return point != ko && board.at(point) == go::Color::kEmpty && !board.IsSuicide(point, color);
  }

  bool AttackWins(const go::Board& board, go::Point ko) {
    const uint64_t key = board.hash() ^ Mix(ko + 1);
    if (won_.contains(key)) return true;
    if (--positions_left_ < 0 || !tried_.insert(key).second) return false;
    const auto wins = [&](go::Point point) {
      if (!MayPlay(board, point, attacker_, ko)) return false;
      go::Board after = board;
      const go::Point new_ko = PlayAndFindKo(after, point, attacker_);
      return after.at(victim_) == go::Color::kEmpty ||
             !DefenceHolds(after, threats_ == KoThreats::kNone ? new_ko : kNoKo);
    };
    if (std::ranges::none_of(points_, wins) && (ko == kNoKo || DefenceHolds(board, kNoKo))) {
      return false;
    }
    won_.insert(key);
    return true;
  }

  bool DefenceHolds(const go::Board& board, go::Point ko) {
    const auto holds = [&](go::Point point) {
      if (!MayPlay(board, point, Opponent(attacker_), ko)) return false;
      go::Board after = board;
      const go::Point new_ko = PlayAndFindKo(after, point, Opponent(attacker_));
      return !AttackWins(after, new_ko);
    };
    // A chain around the victim may have its last liberty outside the fight.
    const auto capture_holds = [&](go::Point stone) {
      return board.liberties(stone) == 1 && holds(board.TwoLiberties(stone).first);
    };
    return std::ranges::any_of(Beside(board, victim_, attacker_), capture_holds) ||
           std::ranges::any_of(points_, holds) || !AttackWins(board, kNoKo);
  }

  const std::set<go::Point> points_;
  const go::Point victim_;
  const go::Color attacker_;
  const KoThreats threats_;
  // Positions with the attacker to move.
  std::unordered_set<uint64_t> won_;
  std::unordered_set<uint64_t> tried_;
  int positions_left_ = 5000;
};

std::optional<Kill> TrySacrifice(go::Board board, go::Point point, go::Color attacker,
                                 KoThreats threats) {
  board.Place(point, attacker);
  const std::vector<go::Point> sacrificed = ChainAt(board, point);
  if (sacrificed.size() > kLargestSacrifice) return std::nullopt;
  std::set<go::Point> points(sacrificed.begin(), sacrificed.end());
  points.merge(Beside(board, point, go::Color::kEmpty));
  std::pair<size_t, go::Point> largest = {0, 0};
  for (const go::Point stone : Beside(board, point, Opponent(attacker))) {
    points.merge(Beside(board, stone, go::Color::kEmpty));
    largest = std::max(largest, {ChainAt(board, stone).size(), stone});
  }
  const auto [stones, victim] = largest;
  if (stones <= sacrificed.size() || points.size() > kLargestFight) return std::nullopt;
  if (!FightReader(points, victim, attacker, threats).IsCaptured(board)) return std::nullopt;
  return Kill{.sacrifice = point, .victim = victim};
}

}  // namespace

std::optional<Kill> FindKillingSacrifice(const go::Board& board, go::Color attacker,
                                         KoThreats threats) {
  const go::Ownership settled = PassAliveOwnership(board);
  for (go::Point point = 0; point < board.points(); ++point) {
    if (board.at(point) != go::Color::kEmpty || settled[point] != go::Color::kEmpty ||
        board.IsSuicide(point, attacker) || !IsSelfAtari(board, point, attacker)) {
      continue;
    }
    if (const auto kill = TrySacrifice(board, point, attacker, threats)) return kill;
  }
  return std::nullopt;
}

}  // namespace kifumill::arena
