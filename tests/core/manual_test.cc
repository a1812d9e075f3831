#include "tests/support/process.h"

namespace kifumill::core {
namespace {

TEST(CoreManual, ShowsTheExampleAndWhatItPrints) {
  const std::string page = test::Read(test::SourceFile("docs/core.md"));
  for (const char* name : {"fit_line.cc", "CMakeLists.txt"}) {
    const std::string file = test::Read(test::SourceFile("docs/core_example") / name);
    EXPECT_TRUE(page.find("\n" + file + "```") != std::string::npos) << name;
  }
  const test::TempDir dir;
  const test::Outcome run = test::Process({"env", "-C", dir.path(), KIFUMILL_CORE_EXAMPLE}).Wait();
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(page.find("```text\n" + run.out + "```") != std::string::npos) << run.out;
}

}  // namespace
}  // namespace kifumill::core
