#include "cli/command.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace kifumill::cli {
namespace {

std::vector<Command>& Registry() {
  static std::vector<Command> commands;
  return commands;
}

}  // namespace

Registration::Registration(Command command) {
  const auto place = std::ranges::upper_bound(Registry(), command.name, {}, &Command::name);
  Registry().insert(place, std::move(command));
}

const std::vector<Command>& Commands() { return Registry(); }

void PrintSummary(const Settings& settings, const nlohmann::ordered_json& summary,
                  std::string_view text) {
  // File names need not be UTF-8.
  constexpr auto kReplace = nlohmann::json::error_handler_t::replace;
  fmt::print("{}\n", settings.json ? summary.dump(-1, ' ', false, kReplace) : text);
}

int BatchStatus(const Settings& settings, int64_t used, int64_t skipped) {
  return skipped > 0 && (settings.strict || used == 0) ? 1 : 0;
}

}  // namespace kifumill::cli
