#include "cli/settings/table.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/ranges.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/command.h"
#include "go/move.h"
#include "go/rules.h"
#include "train/options.h"

#define SETTING(group, type, name, value, help, ...) DEFINE_##type(name, value, help);
#include "cli/settings/table.inc"
#undef SETTING

namespace kifumill::cli {
namespace {

// Either would make a folder called "http:" or "~", which nobody wants.
std::optional<std::string> RuleBrokenByPath(std::string_view path) {
  const size_t scheme = path.find("://");
  if (scheme != std::string_view::npos && scheme < path.find('/')) {
    return "a path on this machine; a worker joins a run elsewhere by --server or --bucket";
  }
  if ((path == "~" || path.starts_with("~/")) && !std::filesystem::exists("~")) {
    return "a path without ~, which the shell does not expand here";
  }
  return std::nullopt;
}

}  // namespace

const std::vector<Setting>& AllSettings() {
#define SETTING(in_group, type, called, value, text, ...) \
  {.group = Group::in_group, .name = #called, .help = (text), __VA_ARGS__},
  static const std::vector<Setting> kSettings = {
#include "cli/settings/table.inc"
  };
#undef SETTING
  return kSettings;
}

const Setting* FindSetting(std::string_view name) {
  const auto setting = std::ranges::find(AllSettings(), name, &Setting::name);
  return setting == AllSettings().end() ? nullptr : &*setting;
}

bool IsSwitch(const std::string& name) {
  gflags::CommandLineFlagInfo info;
  return gflags::GetCommandLineFlagInfo(name.c_str(), &info) && info.type == "bool";
}

std::string FlagValue(const std::string& name) {
  const auto info = gflags::GetCommandLineFlagInfoOrDie(name.c_str());
  if (info.type != "double") return info.current_value;
  // gflags prints 17 digits, so 0.05 would come out as 0.050000000000000003.
  return fmt::format("{}", *static_cast<const double*>(info.flag_ptr));
}

void SetFlag(const Setting& setting, const std::string& typed) {
  const auto refuse = [&](const std::string& rule) {
    throw UsageError(
        fmt::format("--{} must be {}, not \"{}\"", setting.name, rule, Excerpt(typed)));
  };
  const std::string type = gflags::GetCommandLineFlagInfoOrDie(setting.name.c_str()).type;
  std::string value = setting.choices.empty() ? typed : Lowercase(typed);
  if (!setting.choices.empty() &&
      std::ranges::find(setting.choices, value) == setting.choices.end()) {
    refuse(fmt::format("one of {}", fmt::join(setting.choices, ", ")));
  }
  if (setting.form == Setting::kRules) {
    const std::optional<go::Rules> rules = go::FindRules(value);
    if (!rules) {
      refuse(fmt::format("one of {}, or parts as in {}", fmt::join(go::RuleSetNames(), ", "),
                         go::SpellParts({})));
    }
    value = Name(rules.value());
  }
  if (setting.form == Setting::kDuration && !value.empty() && !ParseDuration(value)) {
    refuse("a duration such as 30s, 10m or 2h");
  }
  if (setting.form == Setting::kPath || setting.group == Group::kDestination) {
    if (const auto rule = RuleBrokenByPath(value)) refuse(*rule);
  }
  const bool accepted = !gflags::SetCommandLineOption(setting.name.c_str(), value.c_str()).empty();
  if (type == "bool" && !accepted) refuse("true or false");
  if (type == "bool" || type == "string") return;

  const auto number = ParseNumber<double>(value.starts_with('+') ? value.substr(1) : value);
  if (accepted && number && *number >= setting.min && *number <= setting.max) return;
  const std::string kind = type == "double" ? "a number" : "a whole number";
  if (std::isinf(setting.min)) refuse(kind);
  if (std::isinf(setting.max)) refuse(fmt::format("{} from {} up", kind, setting.min));
  refuse(fmt::format("{} from {} to {}", kind, setting.min, setting.max));
}

void PutFlag(const std::string& name, const std::string& value) {
  gflags::SetCommandLineOption(name.c_str(), value.c_str());
}

}  // namespace kifumill::cli
