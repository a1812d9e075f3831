#include "preprocessing/record_stream.h"

#include <numeric>
#include <set>

#include "preprocessing/record_writer.h"
#include "tests/support/testing.h"

namespace kifumill::preprocessing {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

std::vector<int64_t> Numbers(int64_t first, int count) {
  std::vector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

class RecordStreamTest : public testing::Test {
 protected:
  // Examples numbered in n.
  void AddFile(int count, int planes = 1) {
    files_.push_back(dir_ / fmt::format("{}.tfrecord.zz", files_.size()));
    RecordWriter writer(files_.back());
    Example example{.x = std::vector<uint8_t>(25 * planes), .pi = std::vector(26, 0.0F)};
    for (int i = 0; i < count; ++i) {
      example.n = written_++;
      writer.Write(codec_.Serialize(example));
    }
    writer.Commit();
  }

  std::vector<int64_t> Order(const StreamOptions& options, size_t limit = 100'000) {
    RecordStream stream(files_, options, [&](std::string_view record) {
      if (codec_.Parse(record).shape().planes != 1) Fail("other planes");
    });
    std::vector<int64_t> order;
    for (const std::string& record : stream.NextBatch(limit))
      order.push_back(*codec_.Parse(record).n);
    return order;
  }

  test::TempDir dir_;
  ExampleCodec codec_;
  std::vector<Path> files_;
  int64_t written_ = 0;
};

TEST_F(RecordStreamTest, WithoutShufflingKeepsTheOrderOfTheFiles) {
  for (const int count : {3, 0, 2}) AddFile(count);
  EXPECT_EQ(Order({}), Numbers(0, 5));
  EXPECT_THAT(Order({.repeat = true}, 7), ElementsAre(0, 1, 2, 3, 4, 0, 1));
}

TEST_F(RecordStreamTest, ShufflesAndBatchesUnparsedRecords) {
  AddFile(10);
  RecordStream stream(files_, {.shuffle = true, .seed = 1});
  std::vector<int64_t> order;
  for (const size_t size : {4, 4, 2, 0}) {
    const std::vector<std::string> batch = stream.NextBatch(4);
    EXPECT_EQ(batch.size(), size);
    for (const std::string& record : batch) order.push_back(*codec_.Parse(record).n);
  }
  EXPECT_THAT(order, UnorderedElementsAreArray(Numbers(0, 10)));
  EXPECT_NE(order, Numbers(0, 10));
}

TEST_F(RecordStreamTest, EachPassHasEveryExampleOnceInAnOrderThatTheSeedFixes) {
  for (int i = 0; i < 5; ++i) AddFile(8);
  StreamOptions options{
      .shuffle = true, .interleaved_files = 2, .shuffle_bytes = 1000, .repeat = true};
  const std::vector<int64_t> order = Order(options, 80);
  const std::vector first(order.begin(), order.begin() + 40);
  const std::vector second(order.begin() + 40, order.end());
  EXPECT_THAT(first, UnorderedElementsAreArray(Numbers(0, 40)));
  EXPECT_THAT(second, UnorderedElementsAreArray(first));
  EXPECT_NE(first, second);
  EXPECT_EQ(Order(options, 80), order);
  options.seed = 1;
  EXPECT_NE(Order(options, 80), order);
}

TEST_F(RecordStreamTest, InterleavesFiles) {
  for (int i = 0; i < 3; ++i) AddFile(10);
  std::set<int64_t> files;
  for (const int64_t n : Order({.shuffle = true, .shuffle_bytes = 0}, 3)) files.insert(n / 10);
  EXPECT_EQ(files.size(), 3);
}

TEST_F(RecordStreamTest, KeepsAboutTheFractionAsked) {
  AddFile(4000);
  EXPECT_NEAR(Order({.keep_fraction = 0.05}).size(), 200, 42);  // Three standard deviations.
  EXPECT_THAT(Order({.keep_fraction = 0, .repeat = true}), ElementsAre());
}

TEST_F(RecordStreamTest, LeavesOutDamagedFilesWholeAndReportsEachOnce) {
  AddFile(2);
  AddFile(500);
  AddFile(1, /*planes=*/2);
  AddFile(1);
  files_.push_back(dir_ / "gone.tfrecord.zz");
  std::filesystem::resize_file(files_[1], file_size(files_[1]) - 20);
  EXPECT_ERROR(Order({}), "1.tfrecord.zz: record ");

  std::vector<std::string> reports;
  const StreamOptions options{
      .repeat = true, .on_damaged_file = [&](const Error& e) { reports.emplace_back(e.what()); }};
  EXPECT_THAT(Order(options, 6), ElementsAre(0, 1, 503, 0, 1, 503));
  EXPECT_THAT(reports, ElementsAre(HasSubstr("cut short"),
                                   HasSubstr("2.tfrecord.zz: record 1: other planes"),
                                   HasSubstr("gone.tfrecord.zz")));

  files_ = {files_[1]};
  AddFile(0);
  EXPECT_THAT(Order(options), ElementsAre()) << "repeating nothing must end";
}

}  // namespace
}  // namespace kifumill::preprocessing
