#include "core/checkpoint.h"

#include <set>

#include "base/checksum.h"
#include "base/files.h"
#include "core/formats/bundle_layout.h"
#include "core/formats/leveldb_table.h"
#include "core/formats/tensor_proto.h"
#include "proto/tensor_bundle.pb.h"

namespace kifumill::core {
namespace {

template <typename Message>
Message Lookup(const Table& index, const std::string& key) {
  const auto found = index.find(key);
  Message message;
  if (found == index.end() || !message.ParseFromString(found->second)) {
    Fail("an entry of the index is missing or damaged");
  }
  return message;
}

TensorSpec SpecOf(const proto::BundleEntryProto& entry) {
  const Shape shape = FromProto(entry.shape());
  if (!IsFullyKnown(shape)) Fail("an entry has the shape {}", Format(shape));
  return {static_cast<DType>(entry.dtype()), shape};
}

CheckpointEntry Describe(const proto::BundleEntryProto& stored) {
  CheckpointEntry entry = {SpecOf(stored)};
  for (int axis = 0; axis < std::ssize(entry.spec.shape); ++axis) {
    std::set<int64_t> starts = {0};
    for (const auto& slice : stored.slices()) {
      if (axis < slice.extent_size()) starts.insert(slice.extent(axis).start());
    }
    entry.partitions.push_back(std::ssize(starts));
  }
  return entry;
}

// The checkpoint's name for a variable: the longest matching key of `names` decides.
std::string Mapped(const std::string& name, const std::map<std::string, std::string>& names) {
  for (auto entry = names.rbegin(); entry != names.rend(); ++entry) {
    const auto& [ours, theirs] = *entry;
    if (name == ours || (ours.ends_with('/') && name.starts_with(ours))) {
      return theirs + name.substr(ours.size());
    }
  }
  return name;
}

}  // namespace

Checkpoint::Checkpoint(const Path& prefix, FileSystem& fs) : prefix_(prefix) {
  const Path index_path = CurrentIndexPath(prefix, fs);
  NamingFile(index_path, [&] {
    index_ = ParseTable(ReadFile(index_path, kMaxCheckpointIndexBytes, fs));
    const auto header = Lookup<proto::BundleHeaderProto>(index_, "");
    if (header.endianness() != 0) Fail("the checkpoint is big-endian");
    if (header.version().min_consumer() > 1) Fail("the checkpoint has a newer format");
    for (int shard = 0; shard < header.num_shards(); ++shard) {
      const Path path = DataPath(prefix, shard, header.num_shards());
      if (!fs.Stat(path)) throw Error(path, "this file of the checkpoint is missing");
      shards_.push_back(ReadFile(path, kMaxCheckpointDataBytes - data_bytes_, fs));
      data_bytes_ += shards_.back().size();
    }
    for (const auto& [key, value] : index_) {
      // The header's key is empty, and those of slices start with a zero.
      if (key.c_str()[0] != '\0')
        entries_[key] = Describe(Lookup<proto::BundleEntryProto>(index_, key));
    }
  });
}

Tensor Checkpoint::Read(std::string_view name) const {
  if (!entries_.contains(name))
    throw Error(prefix_, fmt::format("there is no tensor \"{}\"", name));
  try {
    return Assemble(std::string(name));
  } catch (const Error& error) {
    throw Error(error.path().empty() ? IndexPath(prefix_).string() : error.path(),
                fmt::format("tensor \"{}\": {}", name, error.cause()), error.kind());
  }
}

Tensor Checkpoint::ReadStored(const std::string& key) const {
  const auto entry = Lookup<proto::BundleEntryProto>(index_, key);
  const auto shards = static_cast<int>(shards_.size());
  if (entry.shard_id() < 0 || entry.shard_id() >= shards) Fail("its shard does not exist");
  const Path path = DataPath(prefix_, entry.shard_id(), shards);
  const std::string_view shard = shards_[entry.shard_id()];
  const auto offset = static_cast<uint64_t>(entry.offset());
  if (offset > shard.size() || static_cast<uint64_t>(entry.size()) > shard.size() - offset) {
    throw Error(path, "the file is cut short");
  }
  const std::string_view bytes = shard.substr(offset, entry.size());
  Tensor tensor = Tensor::FromBytes(SpecOf(entry), bytes);
  if (MaskedCrc32c(bytes) != entry.crc32c()) throw Error(path, "its checksum does not match");
  return tensor;
}

Tensor Checkpoint::Assemble(const std::string& name) const {
  const auto entry = Lookup<proto::BundleEntryProto>(index_, name);
  if (entry.slices().empty()) return ReadStored(name);

  const TensorSpec spec = SpecOf(entry);
  const size_t element = SizeOf(spec.dtype);
  if (NumElements(spec.shape) * element > data_bytes_) Fail("the data is cut short");

  const std::vector<int64_t> strides = RowMajorStrides(spec.shape);
  Tensor whole = Tensor::Uninitialized(spec);
  std::vector<bool> filled(whole.size());
  for (const auto& slice : entry.slices()) {
    const Tensor part = ReadStored(SliceKey(name, slice));
    if (part.dtype() != spec.dtype || part.shape().size() != spec.shape.size() ||
        slice.extent_size() != std::ssize(spec.shape)) {
      Fail("a slice is {}, and the whole {}", Format(part.spec()), Format(spec));
    }
    int64_t origin = 0;
    for (int axis = 0; axis < slice.extent_size(); ++axis) {
      const int64_t start = slice.extent(axis).start();
      if (start < 0 || start > spec.shape[axis] - part.shape()[axis])
        Fail("a slice lies outside it");
      const auto& extent = slice.extent(axis);
      if (part.shape()[axis] != (extent.has_length() ? extent.length() : spec.shape[axis])) {
        Fail("a slice of {} does not fit its place", Format(part.spec()));
      }
      origin += start * strides[axis];
    }
    ForEachStrided(part.shape(), strides, [&](int64_t from, int64_t to) {
      if (filled[origin + to]) Fail("its slices overlap");
      filled[origin + to] = true;
      std::copy_n(&part.bytes()[from * element], element,
                  whole.mutable_bytes() + (origin + to) * element);
    });
  }
  if (std::find(filled.begin(), filled.end(), false) != filled.end())
    Fail("its slices leave a gap");
  return whole;
}

std::vector<Variable> Checkpoint::Holds(const std::vector<Variable>& variables) const {
  std::vector<Variable> held;
  std::ranges::copy_if(variables, std::back_inserter(held), [&](const Variable& variable) {
    const auto entry = entries_.find(variable.name());
    return entry != entries_.end() && entry->second.spec == variable.spec();
  });
  return held;
}

void Checkpoint::Restore(const std::vector<Variable>& variables) const {
  for (const Variable& variable : variables) {
    const auto entry = entries_.find(variable.name());
    if (entry == entries_.end()) {
      throw Error(prefix_, fmt::format("there is no tensor \"{}\"", variable.name()));
    }
    if (entry->second.spec != variable.spec()) {
      throw Error(prefix_,
                  fmt::format("tensor \"{}\" is {}, but the variable is {}", variable.name(),
                              Format(entry->second.spec), Format(variable.spec())));
    }
  }
  WarmStart(variables);
}

WarmStartReport Checkpoint::WarmStart(const std::vector<Variable>& variables,
                                      const std::map<std::string, std::string>& names) const {
  WarmStartReport report;
  std::set<std::string> used;
  std::vector<std::pair<Variable, Tensor>> values;
  for (const Variable& variable : variables) {
    const auto entry = entries_.find(Mapped(variable.name(), names));
    if (entry == entries_.end()) {
      report.missing.push_back(variable.name());
    } else if (entry->second.spec != variable.spec()) {
      report.mismatched.push_back(variable.name());
    } else {
      values.emplace_back(variable, Read(entry->first));
      used.insert(entry->first);
      report.loaded.push_back(variable.name());
    }
  }
  for (const auto& [variable, value] : values)
    variable.storage().Update(UpdateKind::kReplace, value);
  for (const auto& [name, entry] : entries_) {
    if (!used.contains(name)) report.unused.push_back(name);
  }
  return report;
}

}  // namespace kifumill::core
