#include "store/chunks.h"

#include "tests/support/testing.h"

namespace kifumill::store {
namespace {

TEST(Chunks, AreListedByModelAndThenByIndex) {
  const std::vector<std::string> oldest_first = {
      "golden.tfrecord.zz",      "imported-0.tfrecord.zz",   "000001-a-2.tfrecord.zz",
      "000001-a-10.tfrecord.zz", "000001-a-1-0.tfrecord.zz", "000002-a-0.tfrecord.zz"};
  const test::TempDir base;
  const RunDirectory run(base.path());
  const Path dir = run.chunks();
  for (const std::string& name : oldest_first) test::Write(dir / name, "");
  for (const char* other : {"meta.txt", ".a-0.tfrecord.zz", "b-0.tfrecord.zz/c-0.tfrecord.zz"}) {
    test::Write(dir / other, "");
  }
  std::vector<std::string> listed;
  for (const Chunk& chunk : ListChunks(run)) listed.push_back(chunk.path.filename());
  EXPECT_EQ(listed, oldest_first);
}

}  // namespace
}  // namespace kifumill::store
