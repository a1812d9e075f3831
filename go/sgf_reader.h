#pragma once

#include "base/error.h"
#include "base/file_system.h"
#include "go/game_record.h"
#include "go/sgf_scanner.h"

namespace kifumill::go {

// With those in sgf_scanner.h, these bound the time and memory that any file can take.
inline constexpr size_t kMaxSgfFileBytes = 256 << 20;
inline constexpr size_t kMaxSgfSetupStones = 100'000;

// Well-formed games that we cannot take, for callers that count them apart.
class UnsupportedBoardSize : public Error {
 public:
  using Error::Error;
};
class IllegalMove : public Error {
 public:
  using Error::Error;
};

// Reads the main line of each game in a file's bytes. docs/import.md lists the forms that it takes.
// Errors have no path. Moves are on the board, but only Replay finds whether they are legal.
class SgfReader {
 public:
  // `sgf` must outlive the reader. Throws if it holds no game.
  explicit SgfReader(std::string_view sgf);
  SgfReader(const SgfReader&) = delete;
  SgfReader& operator=(const SgfReader&) = delete;

  bool done() const { return done_; }
  // Throws for a bad game, and is then ready for the one after it. Only while not done().
  GameRecord Next();

 private:
  void FindGame();

  std::string_view unread_;
  bool marked_as_utf8_;
  int64_t line_ = 1;  // Where unread_ starts.
  std::string decoded_;
  SgfScanner scanner_;
  std::string fault_;  // Why the next game cannot even be scanned.
  bool done_ = false;
};

// The first game of a file. Errors name the file.
GameRecord ReadSgfFile(const Path& path);

}  // namespace kifumill::go
