#pragma once

#include "base/file_system.h"

// The names and the order of training chunks: "<model>-<index>.tfrecord.zz".

namespace kifumill::preprocessing {

struct Chunk {
  Path path;
  std::string model;
  int64_t index = 0;  // -1 if the name has none; `model` is then all of it but the extension.
};

std::string ChunkName(std::string_view model, int64_t index);

// Models sort by name. Those whose name does not start with a digit, such as a folder of imported
// games, come before all numbered ones, or else they would stay the newest for ever.
bool IsOlderModel(std::string_view model, std::string_view other);

// The record files directly in `folder`, oldest first: by model, then by index. File times play no
// part, so a copy of a run has the same order.
std::vector<Chunk> ListChunks(const Path& folder, FileSystem& fs = LocalFileSystem());

}  // namespace kifumill::preprocessing
