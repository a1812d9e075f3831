#include "base/error.h"

#include <cerrno>
#include <system_error>

namespace kifumill {

void ThrowFormatted(fmt::string_view format, fmt::format_args args) {
  throw Error(fmt::vformat(format, args));
}

void FailWithErrno(const std::string& path, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(path, fmt::format("cannot {}: {}", action, reason), ErrorKind::kIo);
}

}  // namespace kifumill
