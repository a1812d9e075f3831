#include "arena/gtp/gtp_game.h"

#include <algorithm>

#include "go/replay.h"
#include "go/sgf/reader.h"

namespace kifumill::arena {
namespace {

// Far beyond any real game; undo replays them all.
constexpr size_t kMaxGtpMoves = 10'000;

int HandicapOf(const go::GameRecord& record) {
  if (record.nodes.empty()) return 0;
  const std::vector<go::PlayerMove>& setup = record.nodes[0].setup;
  const auto black = std::ranges::count(setup, go::Color::kBlack, &go::PlayerMove::color);
  return black >= 2 && black == std::ssize(setup) ? static_cast<int>(black) : 0;
}

}  // namespace

GtpGame::GtpGame(const net::CompiledModel& model, const BotOptions& options, float komi,
                 uint64_t seed)
    : model_(model),
      options_(options),
      seed_(seed),
      bot_(std::in_place, model, options, seed),
      record_{.board_size = model.input().board_size, .komi = komi} {
  Replay();
}

void GtpGame::Clear(int board_size) {
  const bool fits = board_size == model_.input().board_size ||
                    (board_size >= go::kMinBoardSize && board_size <= go::kMaxBoardSize &&
                     model_.fits_other_boards());
  if (!fits) Fail("unacceptable size");
  UseBoard(board_size);
  record_ = {.board_size = board_size, .komi = record_.komi};
  Replay();
}

void GtpGame::UseBoard(int board_size) {
  if (board_size == size()) return;
  const auto model = model_.OnBoard(board_size);
  model_.WarnIfTrainedOnOther(board_size);
  bot_.emplace(*model, options_, seed_);
}

void GtpGame::SetKomi(float komi) {
  record_.komi = komi;
  model_.WarnIfTrainedAtOther(komi);
  Replay(position().to_play());
}

void GtpGame::SetUnpaidHandicap(std::optional<int> stones) {
  unpaid_handicap_ = stones;
  Replay(position().to_play());
}

void GtpGame::PutHandicap(const std::vector<go::Point>& points) {
  if (position().board().hash() != 0) Fail("board not empty");
  record_.nodes.assign(1, {.to_play = go::Color::kWhite});
  for (const go::Point point : points) record_.nodes[0].setup.push_back({go::Color::kBlack, point});
  Replay();
}

void GtpGame::Load(const Path& file, int moves) {
  try {
    // A pipe or a terminal could keep the engine waiting for ever.
    std::error_code missing;
    if (!is_regular_file(file, missing)) Fail("{} is not a file", file.string());
    go::GameRecord record = go::ReadSgfFile(file, {.komi = record_.komi});
    const go::Color to_play = go::Replay(record, moves).to_play();
    CutAfter(moves, record);
    UseBoard(record.board_size);
    record_ = std::move(record);
    Replay(to_play);
  } catch (const Error& error) {
    Fail("cannot load file: {}", error.what());
  }
}

void GtpGame::CheckRoomForMove() const {
  if (record_.nodes.size() >= kMaxGtpMoves) {
    Fail("the game is over the limit of {} moves", kMaxGtpMoves);
  }
}

void GtpGame::Play(go::PlayerMove move) {
  const go::Board& board = position().board();
  if (move.move != position().pass() &&
      (board.at(move.move) != go::Color::kEmpty || board.IsSuicide(move.move, move.color))) {
    Fail("illegal move");
  }
  CheckRoomForMove();
  GiveTurnTo(move.color);
  bot_->Play(move.move);
  record_.nodes.push_back({.move = move});
}

void GtpGame::Undo() {
  if (record_.nodes.empty() || !record_.nodes.back().move) Fail("cannot undo");
  const go::Color mover = record_.nodes.back().move->color;
  record_.nodes.back().move.reset();
  if (record_.nodes.back().setup.empty()) record_.nodes.pop_back();
  Replay(mover);
}

void GtpGame::GiveTurnTo(go::Color color) {
  if (position().to_play() == color) return;
  go::Position turned = position();
  turned.set_to_play(color);
  bot_->SetPosition(turned);
}

void GtpGame::Replay(std::optional<go::Color> to_play) {
  go::GameRecord counted = record_;
  if (unpaid_handicap_) {
    counted.komi += static_cast<float>(std::max(HandicapOf(record_) - *unpaid_handicap_, 0));
  }
  go::Position position = go::Replay(counted);
  position.LiftMoveLimit();
  if (to_play) position.set_to_play(*to_play);
  bot_->SetPosition(position);
}

}  // namespace kifumill::arena
