#include <cmath>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/compression.h"
#include "base/random.h"
#include "preprocessing/record_format.h"
#include "preprocessing/record_reader.h"
#include "preprocessing/record_writer.h"
#include "tests/support/property.h"

namespace kifumill::preprocessing {
namespace {

void WriteAll(const Path& path, const std::vector<std::string>& records) {
  RecordWriter writer(path);
  for (const std::string& record : records) writer.Write(record);
  writer.Commit();
}

std::vector<std::string> ReadAll(const Path& path) {
  std::vector<std::string> records;
  for (RecordReader reader(path); const auto record = reader.Next();) records.emplace_back(*record);
  return records;
}

RC_GTEST_PROP(Records, ComeBackAsWritten, (const std::vector<std::string>& records)) {
  const test::TempDir dir;
  const Path path = dir / *rc::gen::element<std::string>("r.tfrecord.zz", "r.gz", "r.tfrecord");
  WriteAll(path, records);
  RC_ASSERT(ReadAll(path) == records);
}

TEST(Records, SurviveTheFastCompressorEvenIfTheyAreNoise) {
  const test::TempDir dir;
  Random random(1);
  for (const size_t size : {0, 1, 70'000, 1'000'000}) {
    std::string noise;
    while (noise.size() < size) noise += static_cast<char>(random.Next());
    std::string framed;
    AppendRecord(framed, noise);
    ZlibJoiner joiner;
    std::string stream(ZlibJoiner::kStart);
    for (int i = 0; i < 2; ++i) stream += joiner.Add(CompressFast(framed));
    test::Write(dir / "r.zz", stream + joiner.End());
    EXPECT_TRUE(ReadAll(dir / "r.zz") == std::vector(2, noise)) << size;
  }
}

TEST(Records, EveryTruncationIsReported) {
  const test::TempDir dir;
  WriteAll(dir / "whole.tfrecord.zz", {"first", "second", "third"});
  const std::string bytes = test::Read(dir / "whole.tfrecord.zz");
  for (size_t size = 0; size < bytes.size(); ++size) {
    test::Write(dir / "cut.tfrecord.zz", bytes.substr(0, size));
    EXPECT_ERROR(ReadAll(dir / "cut.tfrecord.zz"), "cut.tfrecord.zz: record ");
  }
}

TEST(Records, EveryFlippedByteIsReportedWithItsRecord) {
  const test::TempDir dir;
  WriteAll(dir / "whole.tfrecord", {"1234", "5678"});
  const std::string bytes = test::Read(dir / "whole.tfrecord");
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] ^= 1;
    test::Write(dir / "bad.tfrecord", flipped);
    EXPECT_ERROR(ReadAll(dir / "bad.tfrecord"),
                 fmt::format("record {}: the checksum", at / 20 + 1));
  }
}

TEST(Records, AWrongChoiceOfCompressionIsNamed) {
  const test::TempDir dir;
  for (const char* name : {"r.tfrecord.zz", "r.TFRECORD.GZ", "r.tfrecords"}) {
    WriteAll(dir / name, {"first"});
    for (const Compression form : {Compression::kZlib, Compression::kGzip, Compression::kNone}) {
      if (form == CompressionOf(name)) continue;
      EXPECT_ERROR(RecordReader(dir / name, form).Next(),
                   fmt::format("--compression={}", Name(CompressionOf(name))));
    }
  }
}

TEST(Records, JoinedFilesAreNeverHalfRead) {
  const test::TempDir dir;
  for (const char* name : {"r.gz", "r.zz"}) {
    WriteAll(dir / name, {"a"});
    test::Write(dir / name, test::Read(dir / name) + test::Read(dir / name));
  }
  EXPECT_THAT(ReadAll(dir / "r.gz"), testing::ElementsAre("a", "a"));
  EXPECT_ERROR(ReadAll(dir / "r.zz"), "record 2: other data follows");
}

TEST(Records, AnOversizedOneIsRefusedByItsHeader) {
  const test::TempDir dir;
  std::string header;
  AppendLittleEndian<uint64_t>(header, kMaxRecordBytes + 1);
  AppendLittleEndian(header, MaskedCrc32c(header));
  test::Write(dir / "r.tfrecord", header);
  EXPECT_ERROR(ReadAll(dir / "r.tfrecord"), "over the limit");
}

TEST(Records, FoldersExpandToTheirRecordFiles) {
  const test::TempDir dir;
  for (const char* name :
       {"a/x.tfrecord.gz", "a/b/y.tfrecord", "a/meta.txt", "a/.z.tfrecord", "c/d"}) {
    test::Write(dir / name, "");
  }
  const auto find = [](const std::vector<std::string>& paths) { return FindRecordFiles(paths); };
  EXPECT_THAT(find({dir / "c/d", dir / "a"}),
              testing::ElementsAre(dir / "c/d", dir / "a/b/y.tfrecord", dir / "a/x.tfrecord.gz"));
  EXPECT_ERROR(find({dir / "c"}), "c: the folder holds no .tfrecord.zz");
  EXPECT_ERROR(find({dir / "e"}), "e: there is no such file");
}

TEST(ExampleCodec, KeepsEveryKey) {
  const Example plain{.x = std::vector<uint8_t>(25 * 17, 1), .pi = std::vector(26, 0.25F)};
  Example full = plain;
  full.outcome = -1;
  full.q = 0.5F;
  full.n = 100;
  full.c = 25;
  full.provenance = {-7, "host/3", 4, 60, "passes", -2.5F, 8.5F, "agz", "nchw"};
  full.ownership.assign(25, -1);
  full.td_value = 0.25F;

  ExampleCodec codec;
  for (const Example& example : {full, plain, full}) {
    EXPECT_EQ(codec.Parse(codec.Serialize(example)), example);
  }
  EXPECT_EQ(full.shape(), (ExampleShape{5, 17}));
}

TEST(ExampleCodec, NamesWhatIsWrong) {
  ExampleCodec codec;
  const auto reparse = [&](size_t x_size, size_t pi_size, float outcome) {
    codec.Parse(
        codec.Serialize({std::vector<uint8_t>(x_size), std::vector(pi_size, 0.F), outcome}));
  };
  EXPECT_ERROR(codec.Parse("\xff\xff"), "not a tf.Example");
  EXPECT_ERROR(codec.Parse(""), "no key \"x\"");
  EXPECT_ERROR(reparse(25, 27, 1), "pi has 27 values");
  EXPECT_ERROR(reparse(26, 26, 1), "x has 26 bytes");
  EXPECT_ERROR(reparse(25, 26, NAN), "not finite");

  Example ours = {
      .x = std::vector<uint8_t>(25), .pi = std::vector(26, 0.F), .provenance = Provenance{}};
  for (const auto& owners : {std::vector<int8_t>(24), std::vector<int8_t>(25, 2)}) {
    ours.ownership = owners;
    EXPECT_ERROR(codec.Parse(codec.Serialize(ours)), "ownership must have one byte");
  }
  ours.ownership.clear();
  ours.td_value = NAN;
  EXPECT_ERROR(codec.Parse(codec.Serialize(ours)), "td_value is not finite");
}

}  // namespace
}  // namespace kifumill::preprocessing
