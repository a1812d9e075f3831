#include "cli/command_line.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <gflags/gflags.h>

#include "base/files.h"
#include "base/text.h"

namespace kifumill::cli {
namespace {

const Flag* FindFlag(const Command& command, std::string_view name) {
  const auto flag = std::ranges::find(command.flags, name, &Flag::name);
  return flag == command.flags.end() ? nullptr : &*flag;
}

std::vector<std::string> CommandsTaking(std::string_view flag) {
  std::vector<std::string> names;
  for (const Command& command : Commands()) {
    if (FindFlag(command, flag)) names.push_back(command.name);
  }
  return names;
}

bool IsSwitch(const std::string& name) {
  gflags::CommandLineFlagInfo info;
  return gflags::GetCommandLineFlagInfo(name.c_str(), &info) && info.type == "bool";
}

struct Setting {
  std::string name;
  std::optional<std::string> value;
};

Setting SplitSetting(std::string_view word) {
  word.remove_prefix(word.starts_with("--") ? 2 : word.starts_with('-') ? 1 : 0);
  const size_t equals = word.find('=');
  const std::string name(word.substr(0, equals));
  if (equals != std::string_view::npos) return {name, std::string(word.substr(equals + 1))};
  if (IsSwitch(name)) return {name, "true"};
  if (name.starts_with("no") && IsSwitch(name.substr(2))) return {name.substr(2), "false"};
  return {name, std::nullopt};
}

void SetFlag(const Flag& flag, const std::string& value) {
  const auto refuse = [&](const std::string& rule) {
    throw UsageError(fmt::format("--{} must be {}, not \"{}\"", flag.name, rule, value));
  };
  const std::string type = gflags::GetCommandLineFlagInfoOrDie(flag.name.c_str()).type;
  if (!flag.choices.empty() && std::ranges::find(flag.choices, value) == flag.choices.end()) {
    refuse(fmt::format("one of {}", fmt::join(flag.choices, ", ")));
  }
  const bool accepted = !gflags::SetCommandLineOption(flag.name.c_str(), value.c_str()).empty();
  if (type == "bool" && !accepted) refuse("true or false");
  if (type == "bool" || type == "string") return;

  const auto number = ParseNumber<double>(value.starts_with('+') ? value.substr(1) : value);
  if (accepted && number && *number >= flag.min && *number <= flag.max) return;
  const std::string kind = type == "double" ? "a number" : "a whole number";
  if (std::isinf(flag.min)) refuse(kind);
  if (std::isinf(flag.max)) refuse(fmt::format("{} from {} up", kind, flag.min));
  refuse(fmt::format("{} from {} to {}", kind, flag.min, flag.max));
}

class Parser {
 public:
  explicit Parser(const Command& command) : command_(command), invocation_{&command} {}

  Invocation Parse(std::span<const std::string> words) {
    bool flags_ended = false;
    for (size_t i = 0; i < words.size(); ++i) {
      if (!flags_ended && words[i] == "--") {
        flags_ended = true;
      } else if (flags_ended || !words[i].starts_with('-')) {
        invocation_.arguments.push_back(words[i]);
      } else {
        Setting setting = SplitSetting(words[i]);
        const bool value_follows = i + 1 < words.size() && !words[i + 1].starts_with("--");
        if (!setting.value && value_follows) setting.value = words[++i];
        Apply(setting, 0);
      }
    }
    if (command_.arguments.empty() && !invocation_.arguments.empty()) {
      throw UsageError(fmt::format("{} takes no arguments, but got \"{}\"", command_.name,
                                   invocation_.arguments.front()));
    }
    return invocation_;
  }

 private:
  void Apply(const Setting& setting, int file_depth) {
    const Flag* flag = FindFlag(command_, setting.name);
    if (!flag && setting.name != "flagfile") {
      const std::vector<std::string> owners = CommandsTaking(setting.name);
      if (owners.empty()) throw UsageError(fmt::format("unknown flag --{}", setting.name));
      if (file_depth > 0) return;
      throw UsageError(fmt::format("--{} is not a flag of {}; it belongs to {}", setting.name,
                                   command_.name, fmt::join(owners, ", ")));
    }
    if (!setting.value) throw UsageError(fmt::format("--{} needs a value", setting.name));
    if (!flag) return ApplyFile(*setting.value, file_depth + 1);
    SetFlag(*flag, *setting.value);
    invocation_.given.push_back(flag->name);
  }

  void ApplyFile(const Path& path, int depth) {
    constexpr int kMaxDepth = 8;
    if (depth > kMaxDepth) throw UsageError(path, "flag files nest too deeply");
    const std::string text = ReadFile(path, 1 << 20);
    for (const std::string_view line : Split(text, "\r\n")) {
      const std::string_view content = Trim(line);
      if (content.empty() || content.starts_with('#')) continue;
      try {
        Apply(SplitSetting(content), depth);
      } catch (const UsageError& error) {
        throw UsageError(path, error.what());
      }
    }
  }

  const Command& command_;
  Invocation invocation_;
};

}  // namespace

void ApplyDefaults(const Command& command) {
  for (const Flag& flag : command.flags) {
    if (!flag.default_value) continue;
    gflags::SetCommandLineOptionWithMode(flag.name.c_str(), flag.default_value->c_str(),
                                         gflags::SET_FLAGS_DEFAULT);
  }
}

Invocation ParseCommandLine(const Command& command, std::span<const std::string> words) {
  return Parser(command).Parse(words);
}

}  // namespace kifumill::cli
