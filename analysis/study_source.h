#pragma once

#include "analysis/record_studies.h"
#include "go/sgf/reader.h"
#include "import/piece_source.h"

namespace kifumill::analysis {

// Expands SGF_OR_RECORDS arguments, each file once. What an analysis wrote to `output_dir` is not
// among a folder's files.
std::vector<Path> FindInputs(std::span<const std::string> arguments, const Path& output_dir);

// The games of all inputs in order: SGF, its archives, and records. What cannot be used goes to
// options.on_skip.
class StudySource {
 public:
  // Both must outlive it.
  StudySource(std::span<const Path> files, const Options& options)
      : files_(files), options_(options) {}

  // Empty at the end, and after a stop.
  std::optional<Study> Next();

  int64_t skipped() const { return skipped_; }
  size_t inputs_done() const { return input_; }

 private:
  // These give nothing at the end of the input. After they throw, they can be called again.
  std::optional<Study> NextOfInput();
  std::optional<Study> NextOfSgf();

  struct Reading {
    bool has_begun = false;
    std::optional<RecordStudies> records = {};
    std::optional<importer::PieceSource> pieces = {};
    std::optional<importer::Piece> piece = {};
    std::optional<go::SgfReader> reader = {};  // Of that piece.
    std::string origin = {};
    int64_t games = 0;  // Of that origin.
  };

  std::span<const Path> files_;
  const Options& options_;
  size_t input_ = 0;
  std::unique_ptr<Reading> reading_ = std::make_unique<Reading>();
  int64_t skipped_ = 0;
};

}  // namespace kifumill::analysis
