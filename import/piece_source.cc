#include "import/piece_source.h"

#include <array>

#include "base/error.h"
#include "import/inputs.h"

namespace kifumill::importer {

std::optional<Piece> PieceSource::Next() {
  if (input_ == files_.size()) return std::nullopt;
  Piece piece{.input = input_, .fate = reading_->fate};
  try {
    piece.ends_input = !Fill(piece);
    if (piece.ends_input && !reading_->gave_piece) {
      Fail("{}", reading_->packed_bytes > 0 ? "it holds no SGF file or game" : "the file is empty");
    }
  } catch (const Error& error) {
    piece.fault = error.cause();
    piece.ends_input = true;
  }
  reading_->gave_piece = true;
  if (piece.ends_input) {
    piece.passed_over = reading_->passed_over;
    reading_ = std::make_unique<Reading>();
    ++input_;
  }
  return piece;
}

bool PieceSource::Fill(Piece& piece) {
  if (!reading_->archive) {
    reading_->archive.emplace(files_[input_]);
    reading_->packed_bytes = LocalFileSystem().Stat(files_[input_]).value_or(FileInfo{}).size;
  }
  while (!reading_->fate->abandoned) {
    if (reading_->splitter && FillFromMember(piece)) return true;
    // What is left of a member must be unpacked too, so it is read here, where it is counted.
    for (std::array<char, 16 << 10> rest; !reading_->member.empty() && Read(rest) > 0;) {
    }
    const std::optional<std::string> member = reading_->archive->NextMember();
    if (!member) break;
    reading_->member = *member;
    const std::string name = Path(*member).filename();
    if (name.starts_with('.')) continue;
    if (member->empty() || IsSgfName(name)) {
      reading_->splitter.emplace(static_cast<ReadableFile&>(*this));
      piece.starts_member = true;
    } else if (IsPackedName(name)) {
      piece.member = *member;
      piece.fault = "an archive within an archive is not read; unpack the outer one";
      return true;
    } else {
      ++reading_->passed_over;
    }
  }
  return false;
}

bool PieceSource::FillFromMember(Piece& piece) {
  piece.member = reading_->member;
  try {
    piece.sgf = reading_->splitter->Next();
  } catch (const Error& error) {
    if (reading_->broken || reading_->member.empty()) throw;
    piece.fault = error.cause();
  }
  if (!piece.sgf) reading_->splitter.reset();
  piece.fraction_read =
      std::min(1.0, reading_->archive->packed_bytes_read() / (reading_->packed_bytes + 1.0));
  if (piece.sgf || !piece.fault.empty()) return true;
  piece.member.clear();
  return false;
}

size_t PieceSource::Read(std::span<char> buffer) {
  Archive& archive = *reading_->archive;
  reading_->broken = true;
  const int64_t wasted = archive.unpacked_bytes_read() - reading_->fate->useful_bytes;
  if (wasted > kMaxWastedBytes && wasted > kMaxExpansion * archive.packed_bytes_read()) {
    Fail("it unpacks to over {} times its size without games, so the rest is not read",
         kMaxExpansion);
  }
  const size_t count = archive.Read(buffer);
  reading_->broken = false;
  return count;
}

}  // namespace kifumill::importer
