#include "import/import_output.h"

#include <bit>

#include "base/bytes.h"
#include "base/compression.h"
#include "base/random.h"
#include "preprocessing/record_format.h"
#include "preprocessing/record_reader.h"
#include "store/run_directory.h"

namespace kifumill::importer {
namespace {

// Any single game fits, and so takes the faster compressor and shares its sync.
constexpr size_t kMaxHeldBytes = 8 << 20;

std::string NameFor(const std::string& stem, uint64_t identity, int attempt) {
  std::string name = stem;
  if (attempt >= 1) name += fmt::format("-{:016x}", identity);
  if (attempt >= 2) name += fmt::format("-{}", attempt);
  return name.append(store::kRecordExtension);
}

// Each stem for which NameFor could give this name.
std::vector<std::string_view> StemsOf(std::string_view name) {
  constexpr size_t kIdentityDigits = 16;
  name.remove_suffix(store::kRecordExtension.size());
  std::vector<std::string_view> stems = {name};
  for (int suffix = 0; suffix < 2 && name.find('-') != std::string_view::npos; ++suffix) {
    const size_t dash = name.rfind('-');
    if (name.size() - dash - 1 == kIdentityDigits) stems.push_back(name.substr(0, dash));
    name = name.substr(0, dash);
  }
  return stems;
}

std::optional<uint64_t> IdentityOfFile(const Path& path) {
  try {
    Identity identity;
    preprocessing::RecordReader reader(path);
    for (preprocessing::Example example; reader.NextExample(example);) identity.Add(example);
    return identity.value();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kDamaged) throw;
    return std::nullopt;
  }
}

}  // namespace

void Identity::Add(const preprocessing::Example& example) {
  if (value_ == 0) value_ = Fingerprint(AsBytes(example.x));
  const uint64_t game = example.provenance ? example.provenance->game : 0;
  value_ = Mix(Mix(value_ + game) + std::bit_cast<uint32_t>(example.outcome));
}

void PendingRecords::Add(const preprocessing::Example& example) {
  identity_.Add(example);
  bytes_ += held_.emplace_back(codec_.Serialize(example)).size();
  if (bytes_ <= kMaxHeldBytes) return;
  if (!stream_) stream_.emplace(folder_ / NameFor("collection", 0, 0));
  for (const std::string& held : held_) stream_->Write(held);
  held_.clear();
}

void PendingRecords::WriteAs(const Path& path, FileBatch& batch) {
  if (stream_) return stream_->CommitAs(path);
  constexpr size_t kFraming = preprocessing::kRecordHeaderBytes + preprocessing::kRecordFooterBytes;
  std::string framed;
  framed.reserve(bytes_ + held_.size() * kFraming);
  for (const std::string& record : held_) preprocessing::AppendRecord(framed, record);
  // Speed matters more than size, since gather packs the examples again.
  batch.Add(path, ZlibCompressFast(framed));
}

OutputFolder::OutputFolder(Path path) : path_(std::move(path)) {
  if (!LocalFileSystem().Stat(path_).value_or(FileInfo{}).is_directory) return;
  LocalFileSystem().Visit(path_, [&](std::string_view name, bool is_directory) {
    if (is_directory || !name.ends_with(store::kRecordExtension)) return;
    for (const std::string_view stem : StemsOf(name)) {
      earlier_[std::string(stem)].names.emplace_back(name);
    }
  });
}

std::optional<Path> OutputFolder::PlaceFor(const std::string& stem, uint64_t identity,
                                           bool may_use_bare_stem) {
  const auto namesakes = earlier_.find(stem);
  if (namesakes != earlier_.end() && ClaimEarlier(namesakes->second, identity)) return std::nullopt;
  for (int attempt = may_use_bare_stem ? 0 : 1;; ++attempt) {
    const std::string name = NameFor(stem, identity, attempt);
    if (LocalFileSystem().Stat(path_ / name)) continue;
    const std::scoped_lock lock(mutex_);
    if (claimed_.insert(name).second) return path_ / name;
  }
}

bool OutputFolder::ClaimEarlier(Namesakes& namesakes, uint64_t identity) {
  std::call_once(namesakes.read, [&] {
    for (const std::string& name : namesakes.names) {
      if (const auto found = IdentityOfFile(path_ / name))
        namesakes.unclaimed.emplace(*found, name);
    }
  });
  const std::scoped_lock lock(mutex_);
  while (const auto file = namesakes.unclaimed.extract(identity)) {
    if (claimed_.insert(file.mapped()).second) return true;
  }
  return false;
}

}  // namespace kifumill::importer
