#include <cmath>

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
  WriteAll(dir / "r.tfrecord.zz", records);
  RC_ASSERT(ReadAll(dir / "r.tfrecord.zz") == records);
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

TEST(ExampleCodec, KeepsEveryKey) {
  const Example plain{.x = std::vector<uint8_t>(25 * 17, 1), .pi = std::vector(26, 0.25F)};
  Example full = plain;
  full.outcome = -1;
  full.q = 0.5F;
  full.n = 100;
  full.c = 25;
  full.provenance = {-7, "host/3", 4, 60, "passes", -2.5F};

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
}

}  // namespace
}  // namespace kifumill::preprocessing
