#include "store/run_directory.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/random.h"

namespace kifumill {

Path ExpandModel(const Path& pattern, std::string_view model) {
  constexpr std::string_view kVariable = "$MODEL";
  std::string path = pattern;
  for (size_t at = 0; (at = path.find(kVariable, at)) != std::string::npos; at += model.size()) {
    path.replace(at, kVariable.size(), model);
  }
  return path;
}

std::string HostName() {
  std::array<char, 256> buffer{};
  gethostname(buffer.data(), buffer.size() - 1);
  std::string name = buffer.data();
  std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c) && c != '-'; }, '_');
  return name.empty() ? "host" : name;
}

std::string UniqueName() {
  return fmt::format("{}-{}-{:016x}", UnixMicros(), HostName(), Entropy());
}

}  // namespace kifumill
