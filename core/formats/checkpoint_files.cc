// Writing, finding and removing checkpoints.

#include <tuple>

#include "base/atomic_file.h"
#include "base/checksum.h"
#include "base/files.h"
#include "core/checkpoint.h"
#include "core/formats/bundle_layout.h"
#include "core/formats/leveldb_table.h"
#include "core/formats/tensor_proto.h"
#include "proto/tensor_bundle.pb.h"

namespace kifumill::core {
namespace {

class BundleBuilder {
 public:
  BundleBuilder() {
    proto::BundleHeaderProto header;
    header.set_num_shards(1);
    header.mutable_version()->set_producer(1);
    Put("", header);
  }

  void Add(const Variable& variable) {
    const std::vector<Tensor> parts = variable.storage().ReadParts();
    if (parts.size() == 1) return Store(variable.name(), parts[0]);

    proto::BundleEntryProto whole = EntryFor(variable.spec());
    const int axis = variable.storage().partitioner().axis;
    int64_t start = 0;
    for (const Tensor& part : parts) {
      proto::TensorSliceProto& slice = *whole.add_slices();
      for (const int64_t length : part.shape()) slice.add_extent()->set_length(length);
      slice.mutable_extent(axis)->set_start(start);
      start += part.shape()[axis];
      Store(SliceKey(variable.name(), slice), part);
    }
    Put(variable.name(), whole);
  }

  const Table& index() const { return index_; }
  const std::string& data() const& { return data_; }
  std::string data() && { return std::move(data_); }

 private:
  static proto::BundleEntryProto EntryFor(const TensorSpec& spec) {
    proto::BundleEntryProto entry;
    entry.set_dtype(static_cast<int32_t>(spec.dtype));
    ToProto(spec.shape, *entry.mutable_shape());
    return entry;
  }

  void Store(const std::string& key, const Tensor& tensor) {
    proto::BundleEntryProto entry = EntryFor(tensor.spec());
    entry.set_offset(std::ssize(data_));
    entry.set_size(std::ssize(tensor.bytes()));
    entry.set_crc32c(MaskedCrc32c(tensor.bytes()));
    data_ += tensor.bytes();
    Put(key, entry);
  }

  void Put(const std::string& key, const google::protobuf::MessageLite& message) {
    if (!index_.emplace(key, message.SerializeAsString()).second) {
      Fail("the variable name \"{}\" is empty or used twice", key);
    }
  }

  Table index_;
  std::string data_;
};

void MoveIntoPlace(const Path& path, FileSystem& fs) {
  fs.Rename(StagedPath(path), path);
  fs.SyncDirectory(FolderOf(path));
}

// "model.ckpt-900" sorts before "model.ckpt-1000".
auto AgeKey(const Path& prefix) {
  const std::string name = prefix.filename();
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  return std::tuple(name.substr(0, digits), name.size(), name);
}

}  // namespace

std::array<CheckpointFile, 2> SerializeCheckpoint(const Path& prefix,
                                                  const std::vector<Variable>& variables) {
  BundleBuilder bundle;
  std::string table = NamingFile(prefix, [&] {
    for (const Variable& variable : variables) bundle.Add(variable);
    if (bundle.data().size() > kMaxCheckpointDataBytes) {
      Fail("the variables are over the limit of {} bytes", kMaxCheckpointDataBytes);
    }
    return SerializeTable(bundle.index());
  });
  return {{{DataPath(prefix), std::move(bundle).data()}, {IndexPath(prefix), std::move(table)}}};
}

void SaveCheckpoint(const Path& prefix, const std::vector<Variable>& variables, FileSystem& fs) {
  const auto [data, table] = SerializeCheckpoint(prefix, variables);

  // Settle what an interrupted save left: finish it if it took effect, and otherwise drop it.
  const Path index = IndexPath(prefix);
  if (CurrentIndexPath(prefix, fs) != index) MoveIntoPlace(index, fs);
  fs.Remove(StagedPath(index));

  WriteFileAtomically(StagedPath(DataPath(prefix)), data.bytes, fs);
  WriteFileAtomically(StagedPath(index), table.bytes, fs);
  MoveIntoPlace(DataPath(prefix), fs);
  MoveIntoPlace(index, fs);
}

void RemoveCheckpoint(const Path& prefix, FileSystem& fs) {
  for (const Path& path : {IndexPath(prefix), DataPath(prefix)}) {
    fs.Remove(StagedPath(path));
    fs.Remove(path);
  }
}

std::vector<Path> ListCheckpoints(const Path& folder, FileSystem& fs) {
  std::vector<Path> prefixes;
  for (const DirectoryEntry& entry : fs.List(folder)) {
    const Path path = folder / entry.name;
    if (!entry.name.starts_with('.') && path.extension() == ".index") {
      prefixes.push_back(folder / path.stem());
    }
  }
  std::ranges::sort(prefixes, {}, AgeKey);
  return prefixes;
}

std::optional<Path> FindCheckpoint(const Path& path, FileSystem& fs) {
  if (fs.Stat(CurrentIndexPath(path, fs))) return path;
  if (fs.Stat(path).value_or(FileInfo()).is_directory) {
    const std::vector<Path> prefixes = ListCheckpoints(path, fs);
    return prefixes.empty() ? std::nullopt : std::optional(prefixes.back());
  }
  const std::string extension = path.extension();
  const Path prefix = Path(path).replace_extension();
  const bool names_file = extension == ".index" || extension.starts_with(".data-");
  return names_file && fs.Stat(path) ? std::optional(prefix) : std::nullopt;
}

}  // namespace kifumill::core
