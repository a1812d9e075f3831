#include "settings/command.h"

#include <algorithm>

namespace kifumill::settings {

Setting Flag::setting() const {
  Setting setting = *FindSetting(name);
  if (min) setting.min = *min;
  if (!choices.empty()) setting.choices = choices;
  if (!help.empty()) setting.help = help;
  return setting;
}

Flags FlagsOf(std::initializer_list<Group> groups) {
  Flags flags;
  for (const Setting& setting : AllSettings()) {
    if (std::ranges::count(groups, setting.group) > 0) flags.push_back({setting.name});
  }
  return flags;
}

Flags StoredFlags() {
  Flags flags;
  for (const Setting& setting : AllSettings()) {
    if (setting.is_stored()) flags.push_back({setting.name});
  }
  return flags;
}

Flags AsOwn(Flags flags) {
  for (Flag& flag : flags) flag.own = true;
  return flags;
}

Flags Join(std::initializer_list<Flags> lists) {
  Flags all;
  for (const Flags& list : lists) {
    for (const Flag& flag : list) {
      const auto earlier = std::ranges::find(all, flag.name, &Flag::name);
      (earlier == all.end() ? all.emplace_back() : *earlier) = flag;
    }
  }
  return all;
}

const Flag* Command::Find(std::string_view flag) const {
  const auto found = std::ranges::find(flags, flag, &Flag::name);
  return found == flags.end() ? nullptr : &*found;
}

}  // namespace kifumill::settings
