#include "cli/command.h"

#include <algorithm>

namespace kifumill::cli {
namespace {

std::vector<Command>& Registry() {
  static std::vector<Command> commands;
  return commands;
}

}  // namespace

Flags Join(std::initializer_list<Flags> lists) {
  Flags all;
  for (const Flags& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Flags WithDefaults(Flags flags, const std::map<std::string, std::string>& defaults) {
  for (Flag& flag : flags) {
    if (defaults.contains(flag.name)) flag.default_value = defaults.at(flag.name);
  }
  return flags;
}

bool Invocation::Has(std::string_view flag) const {
  return std::ranges::find(given, flag) != given.end();
}

Registration::Registration(Command command) {
  const auto place = std::ranges::upper_bound(Registry(), command.name, {}, &Command::name);
  Registry().insert(place, std::move(command));
}

const std::vector<Command>& Commands() { return Registry(); }

}  // namespace kifumill::cli
