#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace kifumill {

// What went wrong, which tells a caller whether trying again can help.
enum class ErrorKind {
  kDamaged,  // The input is unusable, and stays so until it changes.
  kIo,       // Reading or writing failed, and may succeed later.
  kMisuse,   // The request itself is wrong, whatever the files hold.
};

// what() reads "PATH: CAUSE", or just the cause if no file is involved. Our own bugs use CHECK.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause) : Error("", cause) {}
  Error(const std::string& path, const std::string& cause, ErrorKind kind = ErrorKind::kDamaged)
      : std::runtime_error(path.empty() ? cause : path + ": " + cause),
        path_(path),
        cause_(cause),
        kind_(kind) {}

  const std::string& path() const { return path_; }
  const std::string& cause() const { return cause_; }
  ErrorKind kind() const { return kind_; }

 private:
  std::string path_;
  std::string cause_;
  ErrorKind kind_;
};

[[noreturn]] void ThrowFormatted(fmt::string_view format, fmt::format_args args);

// Throws an Error that has no path yet; see NamingFile.
template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
#if FMT_VERSION >= 100000
  ThrowFormatted(format.get(), fmt::make_format_args(args...));
#else
  ThrowFormatted(format, fmt::make_format_args(args...));
#endif
}

// Throws "PATH: cannot ACTION: <errno's text>", of kind kIo.
[[noreturn]] void FailWithErrno(const std::string& path, std::string_view action);

// Runs `body`, and gives `path` to any Error that leaves it without one. Parsers can thus work on
// bytes and still produce messages that name the file.
template <typename Body>
auto NamingFile(const std::string& path, Body&& body) {
  try {
    return body();
  } catch (const Error& error) {
    if (!error.path().empty()) throw;
    throw Error(path, error.cause(), error.kind());
  }
}

}  // namespace kifumill
