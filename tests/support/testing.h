#pragma once

#include <functional>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/file_system.h"

namespace kifumill::test {

// A fresh folder, removed with all it holds.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

std::string Read(const Path& path);
// Creates missing folders, and does not sync.
void Write(const Path& path, std::string_view bytes);
// A writable copy of a file or folder.
void Copy(const Path& from, const Path& to);
// Every file below `folder`, hidden ones too, sorted.
std::vector<Path> FilesUnder(const Path& folder);

// The message of the Error that `body` throws, or "no error".
std::string ErrorOf(const std::function<void()>& body);

Path GnuGo();
Path Fixture(const Path& name);
Path SourceFile(const Path& name);

// Whether `path` is missing, which is reported: as a failure if KIFUMILL_NO_SKIPS is set.
bool Lacks(const Path& path);

}  // namespace kifumill::test

#define SKIP_WITHOUT(path) \
  if (::kifumill::test::Lacks(path)) GTEST_SKIP()
#define SKIP_WITHOUT_FIXTURES() SKIP_WITHOUT(::kifumill::test::Fixture("README.md"))

// Expects `statement` to throw an Error whose message contains `text`.
#define EXPECT_ERROR(statement, text) \
  EXPECT_THAT(::kifumill::test::ErrorOf([&] { statement; }), ::testing::HasSubstr(text))
