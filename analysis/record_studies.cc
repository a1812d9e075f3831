#include "analysis/record_studies.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/bytes.h"
#include "go/tactical_planes.h"
#include "preprocessing/example_planes.h"

namespace kifumill::analysis {
namespace {

using go::Color;
using preprocessing::Example;
using Stones = std::vector<Color>;

bool CanPlace(const go::Position& position, int64_t move) {
  if (move < 0 || move > position.pass()) return false;
  const go::Legality legality = position.Check(static_cast<go::Move>(move));
  return legality != go::Legality::kOccupied && legality != go::Legality::kSuicide;
}

// The first point that has gained a stone, or else a pass.
go::Move MoveBetween(std::span<const Color> before, std::span<const Color> after) {
  go::Move move = 0;
  while (move < std::ssize(before) &&
         (before[move] != Color::kEmpty || after[move] == before[move]))
    ++move;
  return move;
}

// A suicide gains no stone, so it shows only in what is left of the board.
go::Move MoveTo(const Stones& after, const go::Position& before) {
  const go::Move move = MoveBetween(before.board().stones(), after);
  if (move != before.pass() || std::ranges::equal(before.board().stones(), after)) return move;
  for (go::Point point = 0; point < before.pass(); ++point) {
    if (!CanPlace(before, point) || !before.board().IsSuicide(point, before.to_play())) continue;
    go::Position tried = before;
    tried.Play(point);
    if (std::ranges::equal(tried.board().stones(), after)) return point;
  }
  return move;
}

// These give the boards that led to the present one, the newest first.
std::vector<Stones> BoardsInHistory(std::span<const go::PlaneBits> planes, int count, Color mover) {
  std::vector<Stones> boards(count);
  for (int age = 0; age < count; ++age) {
    for (const go::PlaneBits bits : planes) {
      const go::PlaneBits pair = bits >> 2 * age;
      boards[age].push_back(pair & 1 ? mover : pair & 2 ? Opponent(mover) : Color::kEmpty);
    }
  }
  // The first position of a game stands in for those before it.
  while (boards.size() > 1 && boards.back() == boards[boards.size() - 2]) boards.pop_back();
  return boards;
}

std::vector<Stones> BoardsByLastMoves(std::span<const go::PlaneBits> planes, const go::Board& now,
                                      Color mover) {
  const auto has = [&](go::Point point, int plane) {
    return point < now.points() && (planes[point] >> plane & 1) != 0;
  };
  std::vector<Stones> boards(3, Stones(now.stones().begin(), now.stones().end()));
  for (go::Point point = 0; point < now.points(); ++point) {
    // A ko that the last move took.
    const bool was_captured =
        has(point, go::kIllegal) && !now.IsSuicide(point, mover) &&
        std::ranges::any_of(now.geometry().neighbors(point),
                            [&](go::Point neighbor) { return has(neighbor, go::kLastMove); });
    if (was_captured || has(point, go::kMoveBeforeLast))
      boards[1][point] = boards[2][point] = mover;
    if (has(point, go::kLastMove)) boards[1][point] = boards[2][point] = Color::kEmpty;
    if (has(point, go::kMoveBeforeLast)) boards[2][point] = Color::kEmpty;
  }
  if (boards[2] == boards[1]) boards.pop_back();
  if (boards[1] == boards[0] && !has(0, go::kOpponentPassed)) boards.resize(1);
  return boards;
}

go::Position PlayThrough(const std::vector<Stones>& newest_first, int size, float komi,
                         const go::Rules& rules) {
  go::Position position(go::Board(size, newest_first.back()), Color::kBlack, komi, rules);
  for (size_t age = newest_first.size() - 1; age-- > 0;) {
    const Stones& stones = newest_first[age];
    const go::Move move = MoveBetween(position.board().stones(), stones);
    if (move != position.pass()) position.set_to_play(stones[move]);
    position.Play(CanPlace(position, move) ? move : position.pass());
    if (!std::ranges::equal(stones, position.board().stones())) {
      position.SetBoard(go::Board(size, stones));
    }
  }
  return position;
}

go::GameRecord RecordOf(const Study& study) {
  const go::Position& start = study.turns[0].position;
  go::GameRecord record = {
      .board_size = start.size(), .komi = start.komi(), .rules = start.rules()};
  record.result = study.outcome > 0 ? "B+" : study.outcome < 0 ? "W+" : "0";
  go::RecordNode root;
  for (go::Point point = 0; point < start.pass(); ++point) {
    const Color color = start.board().at(point);
    if (color != Color::kEmpty) root.setup.push_back({color, point});
  }
  if (!root.setup.empty()) record.nodes.push_back(root);
  for (const Turn& turn : study.turns) {
    if (turn.played) record.nodes.push_back({.move = {{turn.position.to_play(), *turn.played}}});
  }
  return record;
}

}  // namespace

go::Position PositionOf(const Example& example, go::Layout layout, float komi,
                        const go::Rules& rules) {
  const preprocessing::Diagram diagram = DiagramOf(example, layout);
  const auto [size, num_planes] = example.shape();
  const go::FeatureSet features = go::FeatureSetWithPlanes(num_planes).value();
  std::vector<go::PlaneBits> planes(diagram.stones.size());
  PackPlanes(example.x, ApparentLayout(example, layout), planes);
  const go::Board board(size, diagram.stones);
  go::Position position =
      PlayThrough(features == go::FeatureSet::kTactics || features == go::FeatureSet::kTacticsKomi
                      ? BoardsByLastMoves(planes, board, diagram.to_play)
                      : BoardsInHistory(planes, BlackToMovePlane(features) / 2, diagram.to_play),
                  size, komi, rules);
  position.set_to_play(diagram.to_play);
  const int64_t prisoners = example.provenance ? example.provenance->prisoners.value_or(0) : 0;
  position.set_prisoners(static_cast<int>(std::clamp<int64_t>(prisoners, -kMaxTurns, kMaxTurns)));
  return position;
}

RecordStudies::RecordStudies(const Path& file, const Options& options)
    : options_(options), reader_(file, options.compression) {
  if (!reader_.NextExample(next_.emplace())) throw Error(file, "the file holds no examples");
}

std::optional<Study> RecordStudies::Next() {
  if (fault_) throw Error(*std::exchange(fault_, std::nullopt));
  if (!next_) return std::nullopt;
  std::optional<go::Position> position;
  try {
    const auto komi = next_->provenance ? next_->provenance->komi : std::nullopt;
    const bool states_rules = next_->provenance && !next_->provenance->rules.empty();
    position = PositionOf(*next_, options_.layout, komi.value_or(options_.komi),
                          states_rules ? go::ParseRules(next_->provenance->rules) : options_.rules);
  } catch (const Error& error) {
    next_.reset();
    throw reader_.ErrorInLastRecord(error.cause());
  }
  Study study = {.outcome = next_->outcome};
  study.fingerprint = std::bit_cast<uint32_t>(next_->outcome);
  while (position) {
    study.fingerprint = Mix(study.fingerprint ^ Fingerprint(AsBytes(std::span(next_->x))));
    Turn& turn = study.turns.emplace_back(Turn{*position, {}, std::move(next_)});
    turn.original->x = std::vector<uint8_t>();
    turn.original->pi = std::vector<float>();
    if (CanPlace(*position, turn.original->c.value_or(-1))) turn.played = turn.original->c;
    position = ReadOn(turn);
    if (std::ssize(study.turns) == kMaxTurns) break;
  }
  study.record = RecordOf(study);
  study.record.komi_is_assumed = study.turns[0].original->lacks_komi();
  return study;
}

// Reads the next example, and gives its position if a move leads there from the last.
std::optional<go::Position> RecordStudies::ReadOn(Turn& last) {
  try {
    if (!reader_.NextExample(next_.emplace())) next_.reset();
  } catch (const Error& error) {
    fault_ = error;
    next_.reset();
  }
  const auto game_of = [](const Example& e) { return e.provenance ? e.provenance->game : 0; };
  if (!next_ || game_of(*next_) != game_of(*last.original) ||
      next_->outcome != last.original->outcome) {
    return std::nullopt;
  }
  const auto [size, planes] = next_->shape();
  const auto features = go::FeatureSetWithPlanes(planes);
  if (size != last.position.size() || !features) return std::nullopt;

  go::Position position = last.position;
  const preprocessing::Diagram shown = DiagramOf(*next_, options_.layout);
  const go::Move move = MoveTo(shown.stones, position);
  if (!CanPlace(position, move)) return std::nullopt;
  position.Play(move);
  // Planes may also show what we do not know, such as positions before a fork that must not repeat.
  // So where an example says that it comes next, its stones suffice.
  const auto number_of = [](const Example& e) {
    return e.provenance ? e.provenance->move_number : 0;
  };
  const bool is_next = number_of(*next_) > 0 && number_of(*next_) - 1 == number_of(*last.original);
  const bool follows = is_next ? std::ranges::equal(shown.stones, position.board().stones()) &&
                                     shown.to_play == position.to_play()
                               : FeatureBytes(position, *features,
                                              ApparentLayout(*next_, options_.layout)) == next_->x;
  if (!follows) return std::nullopt;
  last.played = move;
  return position;
}

}  // namespace kifumill::analysis
