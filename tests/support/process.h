#pragma once

#include <sys/types.h>

#include <nlohmann/json_fwd.hpp>

#include "tests/support/testing.h"

namespace kifumill::test {

struct Outcome {
  int status;  // The exit status, or 128 plus the signal that ended the process.
  std::string out;
  std::string err;

  // The last line of standard output.
  nlohmann::json json() const;
};

// A child process with its output in files. Destroying it kills it.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command, std::string_view input = "");
  ~Process();

  void Signal(int signal) const;
  std::string out() const { return Read(files_ / "out"); }
  std::string err() const { return Read(files_ / "err"); }
  Outcome Wait();

 private:
  TempDir files_;
  pid_t pid_ = 0;
};

// The program under test, followed by `words`.
std::vector<std::string> KifumillCommand(std::vector<std::string> words);
Outcome Kifumill(std::vector<std::string> words, std::string_view input = "");

// Polls until `condition` holds. False if it has not within two minutes.
bool Eventually(const std::function<bool()>& condition);

}  // namespace kifumill::test
