#pragma once

#include <utility>

#include "base/file_system.h"

namespace kifumill {

inline constexpr std::string_view kRecordExtension = ".tfrecord.zz";
inline constexpr std::string_view kModelExtension = ".minigo";

// Where things are in the folder that all roles share. The layout is Minigo's.
class RunDirectory {
 public:
  explicit RunDirectory(Path base) : base_(std::move(base)) {}

  const Path& base() const { return base_; }
  Path models() const { return base_ / "models"; }
  Path checkpoints() const { return base_ / "checkpoints"; }
  // These three hold one folder a model.
  Path selfplay() const { return base_ / "data" / "selfplay"; }
  Path holdout() const { return base_ / "data" / "holdout"; }
  Path sgf() const { return base_ / "sgf"; }

  Path chunks() const { return base_ / "data" / "training_chunks"; }
  Path gathered_list() const { return chunks() / "meta.txt"; }
  Path history() const { return base_ / "history.jsonl"; }
  Path events() const { return base_ / "tensorboard"; }
  Path settings() const { return base_ / "settings"; }

 private:
  Path base_;
};

// `pattern` with each "$MODEL" replaced by `model`.
Path ExpandModel(const Path& pattern, std::string_view model);

// This machine's name, reduced to characters that are safe in a file name.
std::string HostName();

// "<microseconds>-<host>-<unique>". The last part is 64 bits of entropy, which no seed, process id
// or clock that two workers might share can make equal.
std::string UniqueName();

}  // namespace kifumill
