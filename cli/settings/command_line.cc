#include "cli/settings/command_line.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <gflags/gflags.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/settings/flag_file.h"
#include "cli/settings/spelling.h"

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

// As the flag is defined: "Board-Size" is "board_size".
std::string CanonicalName(std::string_view typed) {
  std::string name = Lowercase(typed);
  std::ranges::replace(name, '-', '_');
  return name;
}

struct Setting {
  std::string name;
  std::optional<std::string> value;
};

// Gives a bare switch its value.
Setting MakeSetting(std::string_view typed_name, const std::optional<std::string>& value) {
  const std::string name = CanonicalName(typed_name);
  if (value) return {name, value};
  if (IsSwitch(name)) return {name, "true"};
  for (const std::string_view no : {"no", "no_"}) {
    if (name.starts_with(no) && IsSwitch(name.substr(no.size()))) {
      return {name.substr(no.size()), "false"};
    }
  }
  return {name, std::nullopt};
}

Setting SplitSetting(std::string_view word) {
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  const size_t equals = word.find('=');
  if (equals == std::string_view::npos) return MakeSetting(word, std::nullopt);
  return MakeSetting(word.substr(0, equals), std::string(word.substr(equals + 1)));
}

void SetFlag(const Flag& flag, const std::string& typed) {
  const auto refuse = [&](const std::string& rule) {
    throw UsageError(fmt::format("--{} must be {}, not \"{}\"", flag.name, rule, Excerpt(typed)));
  };
  const std::string type = gflags::GetCommandLineFlagInfoOrDie(flag.name.c_str()).type;
  const std::string value = flag.choices.empty() ? typed : Lowercase(typed);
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

// "--base_dir=run --threads=2" would otherwise name a folder "run --threads=2".
void RefuseSecondFlag(const FlagLine& line) {
  if (!line.value || line.quoted) return;
  const std::vector<std::string_view> words = Split(*line.value, " \t");
  for (size_t i = 0; i < std::min<size_t>(words.size(), 2); ++i) {
    if (words[i].starts_with("--") && !CommandsTaking(SplitSetting(words[i]).name).empty()) {
      throw UsageError(fmt::format("put {} on a line of its own, or quote the value of --{}",
                                   Excerpt(words[i]), Excerpt(line.name)));
    }
  }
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
        Apply(setting, /*in_file=*/false);
      }
    }
    if (command_.arguments.empty() && !invocation_.arguments.empty()) {
      throw UsageError(fmt::format("{} takes no arguments, but got \"{}\"", command_.name,
                                   invocation_.arguments.front()));
    }
    return invocation_;
  }

 private:
  void Apply(const Setting& setting, bool in_file) {
    const Flag* flag = FindFlag(command_, setting.name);
    if (!flag && setting.name != "flagfile") {
      const std::vector<std::string> owners = CommandsTaking(setting.name);
      if (owners.empty()) throw UnknownFlag(setting.name, in_file);
      if (in_file) return;
      throw UsageError(fmt::format("--{} is not a flag of {}; it belongs to {}", setting.name,
                                   command_.name, fmt::join(owners, ", ")));
    }
    const std::optional<std::string> value =
        setting.value || !flag ? setting.value : flag->bare_value;
    if (!value) throw UsageError(fmt::format("--{} needs a value", setting.name));
    if (flag) {
      SetFlag(*flag, *value);
      if (!invocation_.Has(flag->name)) invocation_.given.push_back(flag->name);
    } else if (!value->empty()) {
      ApplyFile(*value);
    }
  }

  UsageError UnknownFlag(const std::string& name, bool in_file) const {
    std::vector<std::string> known = {"flagfile"};
    for (const Flag& flag : command_.flags) known.push_back(flag.name);
    for (const Command& other : in_file ? std::span(Commands()) : std::span<const Command>()) {
      for (const Flag& flag : other.flags) known.push_back(flag.name);
    }
    std::string hint = DidYouMean(name, known, "--");
    if (hint.empty() && in_file) hint = "; a comment starts with #";
    return UsageError(fmt::format("unknown flag --{}{}", Excerpt(name), hint));
  }

  void ApplyFile(const Path& path) {
    constexpr int kMaxFiles = 64;
    if (++files_read_ > kMaxFiles) {
      throw UsageError(fmt::format("over {} flag files; does one include itself?", kMaxFiles));
    }
    std::vector<FlagLine> lines;
    try {
      lines = ParseFlagFile(ReadFile(path, kMaxFlagFileBytes));
    } catch (const Error& error) {
      throw UsageError(path, error.cause());
    }
    for (const FlagLine& line : lines) {
      try {
        RefuseSecondFlag(line);
        Apply(MakeSetting(line.name, line.value), /*in_file=*/true);
      } catch (const UsageError& error) {
        if (!error.path().empty()) throw;
        throw UsageError(path, fmt::format("line {}: {}", line.number, error.cause()));
      }
    }
  }

  const Command& command_;
  Invocation invocation_;
  int files_read_ = 0;
};

}  // namespace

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
