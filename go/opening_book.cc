#include "go/opening_book.h"

#include <cmath>
#include <numeric>

#include <fmt/ranges.h>
#include <glog/logging.h>

#include "base/files.h"
#include "base/random.h"
#include "base/text.h"
#include "go/sgf/reader.h"

namespace kifumill::go {

OpeningBook::OpeningBook(const Path& file_or_folder, int board_size)
    : name_(file_or_folder), board_size_(board_size) {
  const auto is_sgf = [](std::string_view name) {
    return Lowercase(name).ends_with(".sgf") || Lowercase(name).ends_with(".sgfs");
  };
  for (const Path& file : ExpandFolders({&name_, 1}, is_sgf, "SGF")) {
    Add(ReadFile(file, kMaxSgfFileBytes), file);
  }
  CheckNotEmpty();
}

OpeningBook::OpeningBook(std::string_view sgf, const std::string& name, int board_size)
    : name_(name), board_size_(board_size) {
  Add(sgf, name);
  CheckNotEmpty();
}

void OpeningBook::Add(std::string_view sgf, const std::string& file) {
  NamingFile(file, [&] {
    SgfReader reader(sgf, {.komi = NAN});
    for (int64_t number = 1; !reader.done(); ++number) {
      if (size() == kMaxOpenings) Fail("a book may have {} openings", kMaxOpenings);
      try {
        const GameRecord game = reader.Next();
        if (game.board_size != board_size_) {
          other_sizes_.insert(game.board_size);
          continue;
        }
        if (!std::isnan(game.komi)) komis_.insert(game.komi);
        const Position end = openings_.emplace_back(OpeningOf(game)).End(board_size_, 0);
        fingerprint_ = Mix(fingerprint_ + end.board().hash() + static_cast<int>(end.to_play()));
      } catch (const Error& error) {
        Fail("game {}: {}", number, error.cause());
      }
    }
    LOG_IF(WARNING, reader.passed_over_variations())
        << file
        << " has variations, of which only the main line is an opening; save each as a game";
  });
}

void OpeningBook::CheckNotEmpty() const {
  if (size() > 0) return;
  throw Error(name_, fmt::format("it has no opening for board size {}, only for {}", board_size_,
                                 fmt::join(other_sizes_, ", ")));
}

const Opening& OpeningBook::At(uint64_t index, uint64_t seed) const {
  Random random(seed);
  uint64_t stride = random.Below(size()) + 1;
  while (std::gcd(stride, size()) != 1) ++stride;
  return openings_[(random.Below(size()) + index % size() * stride) % size()];
}

void OpeningBook::WarnIfMadeForOther(float komi) const {
  for (const float stated : komis_) {
    if (stated == komi) continue;
    LOG(WARNING) << name_ << " has openings for komi " << stated << ", but all are played at "
                 << komi << "; --komi changes that";
    return;
  }
}

}  // namespace kifumill::go
