#include "base/files.h"

#include "base/atomic_file.h"
#include "base/error.h"
#include "tests/support/testing.h"

namespace kifumill {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(AtomicFile, AppearsOnlyAtCommit) {
  const test::TempDir dir;
  AtomicFile file(dir / "new/folder/file");
  file.Append("one ");
  file.Append("two");
  EXPECT_FALSE(exists(dir / "new/folder/file"));
  file.Commit();
  EXPECT_EQ(test::Read(dir / "new/folder/file"), "one two");
  EXPECT_EQ(test::FilesUnder(dir.path()).size(), 1);
}

TEST(AtomicFile, LeavesNothingWhenAbandoned) {
  const test::TempDir dir;
  AtomicFile(dir / "file").Append("half");
  FileBatch().Add(dir / "other", "whole");
  EXPECT_THAT(test::FilesUnder(dir.path()), IsEmpty());
}

TEST(FileBatch, PublishesAllAtCommit) {
  const test::TempDir dir;
  FileBatch batch;
  batch.Add(dir / "a/1", "first");
  batch.Add(dir / "b/2", "second");
  EXPECT_THAT(FindFiles(dir.path(), [](std::string_view) { return true; }), IsEmpty());
  batch.Commit();
  EXPECT_THAT(test::FilesUnder(dir.path()), ElementsAre(dir / "a/1", dir / "b/2"));
}

TEST(ReadFile, NamesTheFileAndTheCause) {
  const test::TempDir dir;
  test::Write(dir / "five", "12345");
  EXPECT_EQ(ReadFile(dir / "five", 5), "12345");
  EXPECT_ERROR(ReadFile(dir / "five", 4), "five: the file is larger than the limit of 4 bytes");
  EXPECT_ERROR(ReadFile(dir / "none", 4), "none: cannot open: No such file");
  EXPECT_ERROR(ReadFile("/dev/zero", 10'000), "larger than the limit");
}

TEST(AppendLine, CutsAnUnfinishedLine) {
  const test::TempDir dir;
  AppendLine(dir / "log", "one");
  test::Write(dir / "log", test::Read(dir / "log") + "tw");
  AppendLine(dir / "log", "three");
  EXPECT_EQ(test::Read(dir / "log"), "one\nthree\n");
}

TEST(FindFiles, StopsInALoopOfLinks) {
  const test::TempDir dir;
  std::filesystem::create_directory_symlink(dir.path(), dir / "again");
  EXPECT_ERROR(FindFiles(dir.path(), [](std::string_view) { return true; }), "nest more than");
}

TEST(RemoveAll, TakesAFolderButNotWhatItsLinksLeadTo) {
  const test::TempDir dir;
  for (const char* name : {"doomed/a/b", "doomed/.c", "other/d"}) test::Write(dir / name, "");
  create_directory_symlink(dir / "other", dir / "doomed/link");
  RemoveAll(dir / "doomed");
  EXPECT_THAT(test::FilesUnder(dir.path()), testing::ElementsAre(dir / "other/d"));
}

TEST(Error, KeepsItsKindAsItIsPassedOn) {
  const test::TempDir dir;
  const auto kind_of = [](const std::function<void()>& body) {
    try {
      NamingFile("outer", body);
    } catch (const Error& error) {
      return error.kind();
    }
    return ErrorKind::kMisuse;
  };
  EXPECT_EQ(kind_of([&] { ReadFile(dir / "none", 1); }), ErrorKind::kIo);
  EXPECT_EQ(kind_of([&] { WriteFileAtomically(dir.path(), ""); }), ErrorKind::kIo);
  EXPECT_EQ(kind_of([] { Fail("junk"); }), ErrorKind::kDamaged);
}

TEST(Lock, HasOneHolderAtATime) {
  const test::TempDir dir;
  {
    const auto first = Lock(dir / "lock", "busy", LocalFileSystem());
    EXPECT_ERROR(Lock(dir / "lock", "busy", LocalFileSystem()), "lock: busy");
  }
  EXPECT_NO_THROW(Lock(dir / "lock", "busy", LocalFileSystem()));
}

}  // namespace
}  // namespace kifumill
