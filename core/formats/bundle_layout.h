#pragma once

#include "base/file_system.h"

// The names of a checkpoint's files, and the keys of its index.

namespace kifumill::proto {
class TensorSliceProto;
}

namespace kifumill::core {

Path IndexPath(const Path& prefix);
Path DataPath(const Path& prefix, int shard = 0, int shards = 1);

// Two renames cannot be one atomic step, so a save first stages both files under hidden names. It
// takes effect when the data file moves into place; until the index follows, readers use the
// staged index.
Path StagedPath(const Path& path);
// The index that matches the data in place.
Path CurrentIndexPath(const Path& prefix, FileSystem& fs);

// The key of one slice of a partitioned variable, in TensorFlow's ordered code.
std::string SliceKey(std::string_view name, const proto::TensorSliceProto& slice);

}  // namespace kifumill::core
