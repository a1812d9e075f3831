#include "game/checked_position.h"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "base/error.h"

namespace kifumill::game {
namespace {

Color Checked(Color color) {
  if (color > Color::kWhite) Fail("a cell has the colour {}", static_cast<int>(color));
  return color;
}

void CheckResult(const Result& result) {
  if (result.outcome != 0 && std::abs(result.outcome) != 1) {
    Fail("the outcome is {}, and not 1, -1 or 0", result.outcome);
  }
  if (result.score && !std::isfinite(*result.score)) Fail("the score is not finite");
  if (result.score.value_or(0) * result.outcome < 0) {
    Fail("the outcome is {} and the score {}, but both must be for Black", result.outcome,
         result.score.value_or(0));
  }
}

}  // namespace

template <typename Call>
auto CheckedPosition::Asking(const Call& call) const {
  try {
    return call();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    Blame(error.what());
  } catch (...) {
    Blame("its code threw something that is no exception");
  }
}

CheckedPosition::CheckedPosition(const Game& game) : Position(game) {
  state_ = Asking([&] { return game.FirstState(); });
  Asking([&] { Settle(); });
  if (game_over()) Blame("the game is over before it begins");
  if (to_play_ != Color::kBlack) Blame("White is to play, but Black is the one who begins");
}

CheckedPosition::CheckedPosition(const CheckedPosition& other)
    : Position(other),
      state_(other.state_->Clone()),
      played_(other.played_),
      to_play_(other.to_play_),
      result_(other.result_) {}

CheckedPosition& CheckedPosition::operator=(const CheckedPosition& other) {
  if (this == &other) return *this;
  state_->Assign(*other.state_);
  played_ = other.played_;
  to_play_ = other.to_play_;
  result_ = other.result_;
  return *this;
}

std::unique_ptr<Position> CheckedPosition::Clone() const {
  return std::make_unique<CheckedPosition>(*this);
}

void CheckedPosition::Assign(const Position& other) {
  *this = static_cast<const CheckedPosition&>(other);
}

Color CheckedPosition::at(int cell) const {
  return Asking([&] { return Checked(state_->at(cell)); });
}

void CheckedPosition::ListLegalMoves(MoveList& moves) const {
  moves.clear();
  if (game_over()) return;
  Asking([&] {
    thread_local std::vector<Move> listed;
    listed.clear();
    state_->ListMoves(listed);
    if (listed.empty()) Fail("there is no move, and yet no result");
    std::bitset<kMaxMoves> seen;
    for (const Move move : listed) {
      if (move < 0 || move >= game().moves()) {
        Fail("it lists move {}, but its moves run from 0 to {}", move, game().moves() - 1);
      }
      if (seen[move]) Fail("it lists the move {} twice", game().MoveName(move));
      seen.set(move);
      moves.push_back(move);
    }
  });
}

void CheckedPosition::Play(Move move) {
  played_.push_back(static_cast<int16_t>(move));
  Asking([&] {
    state_->Play(move);
    Settle();
  });
}

void CheckedPosition::Settle() {
  result_ = state_->result();
  if (result_) return CheckResult(*result_);
  to_play_ = state_->to_play();
  if (to_play_ != Color::kBlack && to_play_ != Color::kWhite) Fail("neither colour is to play");
  if (move_number() < game().longest()) return;
  Fail("it has not ended in {} moves. If games can be longer, say so in `longest`", move_number());
}

std::vector<int8_t> CheckedPosition::Owners() const {
  return Asking([&] {
    std::vector<int8_t> owners;
    for (int cell = 0; cell < game().cells(); ++cell) {
      const std::optional<Color> owner = state_->owner(cell);
      if (!owner) return std::vector<int8_t>();
      owners.push_back(Checked(*owner) == Color::kEmpty ? 0 : static_cast<int8_t>(Sign(*owner)));
    }
    return owners;
  });
}

void CheckedPosition::Encode(FeatureSet /*features*/, std::span<PlaneBits> planes) const {
  const int cells = game().cells();
  const int own_planes = game().planes() - kCommonPlanes;
  const PlaneBits everywhere = 1U << 2 | PlaneBits{to_play_ == Color::kBlack} << kTurnPlane;
  std::ranges::fill(planes.first(cells), 0);
  Asking([&] {
    state_->SetPlanes(planes.first(cells));
    for (int cell = 0; cell < cells; ++cell) {
      if (planes[cell] >> own_planes != 0) {
        Fail("it sets a plane beyond the {} that `own_planes` states", own_planes);
      }
      const Color piece = Checked(state_->at(cell));
      planes[cell] = planes[cell] << kCommonPlanes | everywhere | PlaneBits{piece == to_play_} |
                     PlaneBits{piece == Opponent(to_play_)} << 1;
    }
  });
}

uint64_t CheckedPosition::hash() const {
  if (const std::optional<uint64_t> own = Asking([&] { return state_->hash(); })) return *own;
  auto hash = static_cast<uint64_t>(game_over() ? Color::kEmpty : to_play_);
  for (int cell = 0; cell < game().cells(); ++cell) {
    hash = Mix(hash + 1) + static_cast<uint64_t>(at(cell));
  }
  return Mix(hash);
}

std::string CheckedPosition::Whereabouts() const {
  std::string text = played_.empty() ? "at the start" : "after";
  for (const Move move : played_) text += ' ' + game().MoveName(move);
  return text;
}

void CheckedPosition::Blame(std::string_view fault) const {
  Fail("the game {} is faulty {}: {}", game().name(), Whereabouts(), fault);
}

}  // namespace kifumill::game
