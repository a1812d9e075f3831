#include "tests/support/testing.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "base/error.h"
#include "base/files.h"
#include "base/random.h"

namespace kifumill::test {

TempDir::TempDir()
    : path_(std::filesystem::temp_directory_path() / fmt::format("kifumill-test-{:x}", Entropy())) {
  std::filesystem::create_directories(path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Read(const Path& path) { return ReadFile(path, 1 << 30); }

void Write(const Path& path, std::string_view bytes) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

void Copy(const Path& from, const Path& to) {
  if (!is_directory(from)) {
    Write(to, Read(from));
    return;
  }
  for (const Path& file : FilesUnder(from)) Write(to / file.lexically_relative(from), Read(file));
}

std::vector<Path> FilesUnder(const Path& folder) {
  std::vector<Path> files;
  if (!exists(folder)) return files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string ErrorOf(const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Path GnuGo() { return KIFUMILL_GNUGO; }
Path Fixture(const Path& name) { return (Path(KIFUMILL_FIXTURES) / name).lexically_normal(); }

Path SourceFile(const Path& name) { return Path(KIFUMILL_SOURCE_DIR) / name; }

bool Lacks(const Path& path) {
  if (exists(path)) return false;
  fmt::print("Skipped: a test needs {}\n", path.string());
  if (std::getenv("KIFUMILL_NO_SKIPS")) ADD_FAILURE() << path << " is missing";
  return true;
}

}  // namespace kifumill::test
