#pragma once

#include "gather/ledger/ledger.h"
#include "gather/pass/scan.h"
#include "go/features.h"
#include "preprocessing/block_reader.h"
#include "store/run_survey.h"

namespace kifumill::gather {

// What reading a game file showed, beyond what its row holds.
struct Reading {
  enum Verdict { kSound, kNewlySkipped, kSkippedAgain, kUnchanged, kGone };
  Verdict verdict = kSound;
  // Its statistics, if this was the first time that it was found sound.
  Tally tally = {};
  std::string worker = {};
};

// Reads game files and judges them: a file is sound only if it is whole and every record is an
// example of the run's shape, komi and rules, with sound values. Use one for many files, on one
// thread.
class GameReader {
 public:
  // Without a `form`, any layout, komi and rules are taken.
  GameReader(const store::RunDirectory& run, preprocessing::ExampleShape shape,
             std::optional<store::RecordForm> form, StampRule rule,
             preprocessing::BlockReader& blocks);

  // Leaves `game` held or skipped, unless its file is gone.
  Reading Read(GameRow& game);

  // Of the file last read.
  bool sound() const { return sound_; }
  // Its records, unless they were more than one block.
  std::optional<Records> kept() const { return kept_; }

 private:
  void Check(const Path& path, GameRow& game, Reading& reading);
  void CheckExample(std::string_view record, Tally& tally);

  const Path selfplay_;
  const preprocessing::ExampleShape shape_;
  const std::optional<store::RecordForm> form_;
  const StampRule rule_;
  FileSystem& fs_;
  preprocessing::BlockReader& blocks_;
  bool sound_ = false;
  std::optional<Records> kept_;
  preprocessing::Example example_;
};

}  // namespace kifumill::gather
