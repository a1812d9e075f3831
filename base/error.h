#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace kifumill {

// Bad input or failed I/O. what() reads "PATH: CAUSE", or just the cause if no file is involved.
// Our own bugs use CHECK instead.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause) : std::runtime_error(cause), cause_(cause) {}
  Error(const std::string& path, const std::string& cause)
      : std::runtime_error(path + ": " + cause), path_(path), cause_(cause) {}

  const std::string& path() const { return path_; }
  const std::string& cause() const { return cause_; }

 private:
  std::string path_;
  std::string cause_;
};

[[noreturn]] void ThrowFormatted(fmt::string_view format, fmt::format_args args);

// Throws an Error that has no path yet; see NamingFile.
template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  ThrowFormatted(format, fmt::make_format_args(args...));
}

// Throws "PATH: cannot ACTION: <errno's text>".
[[noreturn]] void FailWithErrno(const std::string& path, std::string_view action);

// Runs `body`, and gives `path` to any Error that leaves it without one. Parsers can thus work on
// bytes and still produce messages that name the file.
template <typename Body>
auto NamingFile(const std::string& path, Body&& body) {
  try {
    return body();
  } catch (const Error& error) {
    if (!error.path().empty()) throw;
    throw Error(path, error.cause());
  }
}

}  // namespace kifumill
