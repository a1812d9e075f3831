#include "core/checkpoint.h"

#include "base/bytes.h"
#include "base/checksum.h"
#include "core/formats/leveldb_table.h"
#include "tests/core/helpers.h"

namespace kifumill::core {
namespace {

// The local file system, which from one change on fails every change, as if the process had died.
// It syncs nothing, which only a loss of power would show.
class DyingFileSystem final : public FileSystem {
 public:
  explicit DyingFileSystem(int changes) : changes_left_(changes) {}

  std::unique_ptr<WritableFile> Create(const Path& path) override {
    return std::make_unique<File>(*this, Change().Create(path));
  }
  std::unique_ptr<WritableFile> OpenForAppending(const Path& path) override {
    return Change().OpenForAppending(path);
  }
  void Truncate(const Path& path, uint64_t size) override { Change().Truncate(path, size); }
  void Rename(const Path& from, const Path& to) override { Change().Rename(from, to); }
  void Remove(const Path& path) override { Change().Remove(path); }
  void CreateDirectory(const Path& path) override { Change().CreateDirectory(path); }
  void SyncDirectory(const Path& /*path*/) override { Change(); }
  void SyncFiles(std::span<const Path> /*paths*/) override { Change(); }

  std::unique_ptr<ReadableFile> Open(const Path& path) override { return local_.Open(path); }
  std::optional<FileInfo> Stat(const Path& path) override { return local_.Stat(path); }
  std::vector<DirectoryEntry> List(const Path& path) override { return local_.List(path); }

 private:
  struct File final : WritableFile {
    File(DyingFileSystem& owner, std::unique_ptr<WritableFile> real)
        : fs(owner), file(std::move(real)) {}
    void Append(std::string_view bytes) override {
      fs.Change();
      file->Append(bytes);
    }
    void Sync() override {}
    void Close() override { file->Close(); }

    DyingFileSystem& fs;
    std::unique_ptr<WritableFile> file;
  };

  FileSystem& Change() {
    if (changes_left_-- <= 0) Fail("the disk is gone");
    return local_;
  }

  FileSystem& local_ = LocalFileSystem();
  int changes_left_;
};

std::vector<Variable> SampleVariables(Partitioner partitioner = {}) {
  return {{"layer/kernel", Counting({5, 4}), partitioner},
          {"layer/counts", Tensor::Of<int32_t>({2, 2}, {1, 2, 3, 4}), partitioner},
          {"empty", Counting({0, 2}), partitioner},
          {"step", Tensor::Scalar(int64_t{1} << 40)}};
}

TEST(Checkpoint, ReadsTensorFlowsPartitionedVariables) {
  SKIP_WITHOUT_FIXTURES();
  const Checkpoint checkpoint(test::Fixture("core/partitioned"));
  EXPECT_EQ(checkpoint.entries().size(), 6);
  for (const auto& [name, shape, partitions] :
       {std::tuple("root/v0", Shape{10, 10}, Shape{5, 1}),
        {"embeddings/decoder/embedding_decoder", {200, 4}, {3, 1}},
        {"columns", {2, 7}, {1, 2}}}) {
    EXPECT_EQ(Text(checkpoint.Read(name)), Text(Counting(shape)));
    EXPECT_EQ(checkpoint.entries().at(name).partitions, partitions);
  }
  EXPECT_EQ(Text(checkpoint.Read("counts")), "int32[3]{0, 1, 2}");
  EXPECT_EQ(Text(checkpoint.Read("biases")), "float32[2]{1, 2}");
  EXPECT_EQ(Text(checkpoint.Read("global_step")), "int64[]{100}");
}

TEST(Checkpoint, ReadsAnIndexThatSnappyCompressed) {
  SKIP_WITHOUT_FIXTURES();
  EXPECT_EQ(Text(Checkpoint(test::Fixture("core/snappy-index")).Read("w")), "float32[2]{1, 2}");
}

TEST(Checkpoint, RestoresUnderAnyPartitioning) {
  const test::TempDir dir;
  for (const Partitioner saved : {Partitioner(), {3}, {2, 1}}) {
    SaveCheckpoint(dir / "new/c", SampleVariables(saved));
    for (const Variable& original : SampleVariables()) {
      const Variable restored(original.name(), Tensor::Zeros(original.spec()), {2});
      Checkpoint(dir / "new/c").Restore({restored});
      EXPECT_EQ(Text(restored), Text(original));
    }
  }
  EXPECT_EQ(test::FilesUnder(dir.path()).size(), 2);
}

TEST(Checkpoint, HoldsManyVariables) {
  const test::TempDir dir;
  std::vector<Variable> variables;
  variables.reserve(600);
  for (int i = 0; i < 600; ++i) variables.emplace_back(fmt::format("v{}", i), Ints({i, -i}));
  SaveCheckpoint(dir / "c", variables);
  const Checkpoint checkpoint(dir / "c");
  for (const Variable& v : variables) EXPECT_EQ(Text(checkpoint.Read(v.name())), Text(v));
}

TEST(Checkpoint, ARestoreThatFailsChangesNothing) {
  const test::TempDir dir;
  SaveCheckpoint(dir / "c", SampleVariables());
  const Checkpoint checkpoint(dir / "c");
  const Variable step("step", Tensor::Scalar(int64_t{0}));
  EXPECT_ERROR(checkpoint.Restore({step, {"lost", Ints({1})}}), "c: there is no tensor \"lost\"");
  EXPECT_ERROR(checkpoint.Restore({step, {"layer/kernel", Counting({4, 5})}}),
               "\"layer/kernel\" is float32[5,4], but the variable is float32[4,5]");
  EXPECT_EQ(Text(step), "int64[]{0}");
}

TEST(Checkpoint, WarmStartsThroughAMapOfNames) {
  const test::TempDir dir;
  SaveCheckpoint(dir / "c", SampleVariables({2}));
  const Checkpoint checkpoint(dir / "c");
  const std::vector<Variable> model = {{"new/kernel", Uniform({5, 4})},
                                       {"new/counts", Ints({0})},
                                       {"new/bias", Floats({0})},
                                       {"new/time", Tensor::Scalar(int64_t{0})},
                                       {"empty", Counting({0, 2})}};
  EXPECT_TRUE(checkpoint.Holds(model) == std::vector{model[4]});
  const auto report = checkpoint.WarmStart(model, {{"new/", "layer/"}, {"new/time", "step"}});
  EXPECT_THAT(report.loaded, ElementsAre("new/kernel", "new/time", "empty"));
  EXPECT_THAT(report.mismatched, ElementsAre("new/counts"));
  EXPECT_THAT(report.missing, ElementsAre("new/bias"));
  EXPECT_THAT(report.unused, ElementsAre("layer/counts"));
  EXPECT_EQ(Text(model[0]), Text(Counting({5, 4})));
}

TEST(Checkpoint, IsFoundByAnyOfItsNames) {
  const test::TempDir dir;
  EXPECT_FALSE(FindCheckpoint(dir.path()));
  for (const char* name : {"m-1000", "m-900"}) SaveCheckpoint(dir / name, {});
  for (const char* name : {"", "m-1000", "m-1000.index", "m-1000.data-00000-of-00001"}) {
    EXPECT_EQ(FindCheckpoint(dir / name), dir / "m-1000") << name;
  }
  RemoveCheckpoint(dir / "m-1000");
  EXPECT_THAT(ListCheckpoints(dir.path()), ElementsAre(dir / "m-900"));
}

// The second save meets whatever the first one left.
TEST(Checkpoint, SavesThatFailAtAnyStepKeepTheOldOrTheNew) {
  const test::TempDir dir;
  const auto save = [&](int version, int changes) {
    DyingFileSystem fs(changes);
    const Variable v("v", Ints(std::vector(version, version)));
    return test::ErrorOf([&] { SaveCheckpoint(dir / "c", {v}, fs); }) == "no error";
  };
  const auto stored = [&] { return Checkpoint(dir / "c").Read("v").data<int32_t>()[0]; };
  bool first_done = false;
  for (int first = 0; !first_done; ++first) {
    bool second_done = false;
    for (int second = 0; !second_done; ++second) {
      RemoveCheckpoint(dir / "c");
      ASSERT_TRUE(save(1, 100));
      first_done = save(2, first);
      const int between = stored();
      EXPECT_THAT(between, ::testing::AnyOf(first_done ? 2 : 1, 2));
      second_done = save(3, second);
      EXPECT_THAT(stored(), ::testing::AnyOf(second_done ? 3 : between, 3));
    }
  }
}

TEST(Checkpoint, NoTruncationOrAlterationGoesUnnoticed) {
  const test::TempDir dir;
  SaveCheckpoint(dir / "c", SampleVariables({2}));
  const auto contents = [&] {
    std::string text;
    const Checkpoint checkpoint(dir / "c");
    for (const auto& entry : checkpoint.entries()) text += Text(checkpoint.Read(entry.first));
    return text;
  };
  const std::string intact = contents();
  for (const Path& file : test::FilesUnder(dir.path())) {
    const std::string bytes = test::Read(file);
    for (size_t at = 0; at < bytes.size(); at += 3) {
      test::Write(file, bytes.substr(0, at));
      EXPECT_ERROR(contents(), "cut short");
      std::string altered = bytes;
      altered[at] ^= 0x10;
      test::Write(file, altered);
      // Only the padding in the index's footer means nothing.
      const std::string error = test::ErrorOf([&] { EXPECT_EQ(contents(), intact); });
      if (file.extension() == ".index" && at + 48 >= bytes.size()) continue;
      EXPECT_THAT(error, ::testing::AllOf(HasSubstr(file.string()), HasSubstr("checksum")));
    }
    test::Write(file, bytes);
  }
}

TEST(Checkpoint, AnIndexCannotAskForMoreThanItHolds) {
  // The list of blocks has one entry, which ends in the block's offset and size.
  std::string bytes = SerializeTable({{"key", "value"}});
  const size_t list = static_cast<uint8_t>(bytes[bytes.size() - 46]);
  const size_t size = static_cast<uint8_t>(bytes[bytes.size() - 45]);
  bytes[list + size - 9] = 0x7f;
  std::string checksum;
  AppendLittleEndian(checksum, MaskedCrc32c(bytes.substr(list, size + 1)));
  bytes.replace(list + size + 1, 4, checksum);
  EXPECT_ERROR(ParseTable(bytes), "a size points outside it");
}

TEST(Checkpoint, RefusesToSaveWhatCouldNotBeRead) {
  const test::TempDir dir;
  EXPECT_ERROR(SaveCheckpoint(dir / "c", {{"v", Ints({1})}, {"v", Ints({2})}}), "used twice");
  EXPECT_ERROR(SaveCheckpoint(dir / "c", {{std::string(2000, 'v'), Ints({1})}}), "longer than");
  EXPECT_ERROR(SerializeTable({{"v", std::string(2 << 20, 'x')}}), "an entry has more than");
  EXPECT_THAT(test::FilesUnder(dir.path()), ElementsAre());
}

}  // namespace
}  // namespace kifumill::core
