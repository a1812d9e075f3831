#include "base/unique_name.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/surroundings.h"

namespace kifumill {

std::string HostName() {
  if (Surroundings::simulated) return Surroundings::simulated->HostName();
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
