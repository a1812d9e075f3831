#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/text.h"

namespace kifumill::test {

nlohmann::json Outcome::json() const {
  const auto lines = Split(out, "\n");
  if (lines.empty()) throw std::runtime_error("no output; standard error has: " + err);
  return nlohmann::json::parse(lines.back());
}

Process::Process(const std::vector<std::string>& command, std::string_view input) {
  Write(files_ / "in", input);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, (files_ / "in").c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, (files_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, (files_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) argv[i] = const_cast<char*>(command[i].c_str());
  CHECK_EQ(posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ), 0) << argv[0];
  posix_spawn_file_actions_destroy(&actions);
}

Process::~Process() {
  if (pid_ == 0) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

Outcome Process::Wait() {
  int status = 0;
  PCHECK(waitpid(std::exchange(pid_, 0), &status, 0) > 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out(), err()};
}

std::vector<std::string> KifumillCommand(std::vector<std::string> words) {
  words.insert(words.begin(), KIFUMILL_PROGRAM);
  return words;
}

Outcome Kifumill(std::vector<std::string> words, std::string_view input) {
  return Process(KifumillCommand(std::move(words)), input).Wait();
}

bool Eventually(const std::function<bool()>& condition) {
  for (const Stopwatch waited; waited.seconds() < 120; SleepFor(Seconds(0.01), {})) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace kifumill::test
