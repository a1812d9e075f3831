#pragma once

#include <map>
#include <mutex>

#include "base/clock.h"
#include "base/file_system.h"

// A token file has one token a line, perhaps followed by " # NAME". No message here shows a token.

namespace kifumill::remote {

// The first of the file. Throws if it has none, or a line of another form.
std::string ReadToken(const Path& file);

// The tokens that a run's home admits. It follows changes to the file, and keeps only hashes.
// Thread-safe.
class TokenList {
 public:
  // Throws as ReadToken does. Later on, a line of another form is logged, and admits nobody.
  explicit TokenList(Path file);

  // Empty unless the token is in the file now. One without a name is "token-1", "token-2" and so
  // on, in the order in which this process first saw them. Throws if the file cannot be read.
  std::optional<std::string> NameOf(std::string_view token);

 private:
  // Returns the first fault, if there is one.
  std::string Adopt(std::string_view text);

  const Path file_;
  const bool can_change_;
  std::mutex mutex_;
  std::pair<uint64_t, int64_t> stamp_;  // The size and ctime when it was last read.
  Stopwatch age_;
  std::string text_hash_;
  // Both by hash.
  std::map<std::string, std::string> names_;
  std::map<std::string, size_t> numbers_;
};

}  // namespace kifumill::remote
