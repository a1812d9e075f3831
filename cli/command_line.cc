#include "cli/command_line.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <gflags/gflags.h>

#include "base/files.h"
#include "base/text.h"
#include "settings/flag_file.h"
#include "settings/saved_settings.h"
#include "settings/spelling.h"

#define SETTING(group, type, name, value, help, ...) DEFINE_##type(name, value, help);
#include "settings/table.inc"
#undef SETTING

namespace kifumill::cli {
namespace {

using settings::FlagLine;
using settings::IsSwitch;

// gflags knows more spellings than a manifest has, such as "Yes" for a switch. Its variables keep
// nothing afterwards, and what it cannot read is left for Checked to refuse.
std::string AsGflagsReadsIt(const Flag& flag, const std::string& typed) {
  const gflags::FlagSaver restore_flags;
  if (gflags::SetCommandLineOption(flag.name.c_str(), typed.c_str()).empty()) return typed;
  const auto read = gflags::GetCommandLineFlagInfoOrDie(flag.name.c_str());
  // gflags prints 17 digits, so a message would show 1.1 as 1.1000000000000001.
  return read.type == "double" ? typed : read.current_value;
}

std::vector<std::string> CommandsTaking(std::string_view flag) {
  std::vector<std::string> names;
  for (const Command& command : Commands()) {
    if (command.Find(flag)) names.push_back(command.name);
  }
  return names;
}

// As the flag is defined: "Board-Size" is "board_size".
std::string CanonicalName(std::string_view typed) {
  std::string name = Lowercase(typed);
  std::ranges::replace(name, '-', '_');
  return name;
}

struct Assignment {
  std::string name;
  std::optional<std::string> value;
};

// Gives a bare switch its value.
Assignment MakeAssignment(std::string_view typed_name, const std::optional<std::string>& value) {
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

Assignment SplitAssignment(std::string_view word) {
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  const size_t equals = word.find('=');
  if (equals == std::string_view::npos) return MakeAssignment(word, std::nullopt);
  return MakeAssignment(word.substr(0, equals), std::string(word.substr(equals + 1)));
}

// "--base_dir=run --threads=2" would otherwise name a folder "run --threads=2".
void RefuseSecondFlag(const FlagLine& line) {
  if (!line.value || line.quoted) return;
  const std::vector<std::string_view> words = Split(*line.value, " \t");
  for (size_t i = 0; i < std::min<size_t>(words.size(), 2); ++i) {
    if (words[i].starts_with("--") && !CommandsTaking(SplitAssignment(words[i]).name).empty()) {
      throw UsageError(fmt::format("put {} on a line of its own, or quote the value of --{}",
                                   Excerpt(words[i]), Excerpt(line.name)));
    }
  }
}

class Parser {
 public:
  explicit Parser(const Command& command) : command_(command), given_{&command} {}

  Given Parse(std::span<const std::string> words) {
    bool flags_ended = false;
    for (size_t i = 0; i < words.size(); ++i) {
      if (!flags_ended && words[i] == "--") {
        flags_ended = true;
      } else if (flags_ended || !words[i].starts_with('-')) {
        given_.arguments.push_back(words[i]);
      } else {
        Assignment typed = SplitAssignment(words[i]);
        const bool value_follows = i + 1 < words.size() && !words[i + 1].starts_with("--");
        if (!typed.value && value_follows) typed.value = words[++i];
        Apply(typed, /*in_file=*/false);
      }
    }
    if (command_.arguments.empty() && !given_.arguments.empty()) {
      throw UsageError(fmt::format("{} takes no arguments, but got \"{}\"", command_.name,
                                   given_.arguments.front()));
    }
    if (reuses_settings_ && command_.Find("base_dir") && !given_.flags.contains("base_dir") &&
        !given_.flags.contains(command_.elsewhere)) {
      throw UsageError("saved settings do not say which run to use them in; give --base_dir");
    }
    return given_;
  }

 private:
  void Apply(const Assignment& typed, bool in_file) {
    const Flag* flag = command_.Find(typed.name);
    if (!flag && typed.name != "flagfile") {
      const std::vector<std::string> owners = CommandsTaking(typed.name);
      if (owners.empty()) throw UnknownFlag(typed.name, in_file);
      if (in_file) return;
      if (std::ranges::count(owners, command_.name) > 0) {
        throw UsageError(
            fmt::format("--{} is a flag of the program's {}, but Python's has no use for it",
                        typed.name, command_.name));
      }
      throw UsageError(fmt::format("--{} is not a flag of {}; it belongs to {}", typed.name,
                                   command_.name, fmt::join(owners, ", ")));
    }
    const std::optional<std::string> value =
        typed.value || !flag ? typed.value : flag->setting().bare_value;
    if (!value) throw UsageError(fmt::format("--{} needs a value", typed.name));
    if (flag) {
      given_.flags[flag->name] = Checked(flag->setting(), AsGflagsReadsIt(*flag, *value));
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
    std::string hint = settings::DidYouMean(name, known, "--");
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
      const std::string text = ReadFile(path, settings::kMaxFlagFileBytes);
      const auto saved = settings::ParseSavedHeader(text);
      reuses_settings_ |= saved.has_value();
      lines = settings::ParseFlagFile(text);
      // That format had the paths of its run in force.
      if (saved && saved->format == 1) std::erase_if(lines, settings::NamesDestination);
    } catch (const Error& error) {
      throw UsageError(path, error.cause());
    }
    for (const FlagLine& line : lines) {
      try {
        RefuseSecondFlag(line);
        Apply(MakeAssignment(line.name, line.value), /*in_file=*/true);
      } catch (const UsageError& error) {
        if (!error.path().empty()) throw;
        throw UsageError(path, fmt::format("line {}: {}", line.number, error.cause()));
      }
    }
  }

  const Command& command_;
  Given given_;
  int files_read_ = 0;
  bool reuses_settings_ = false;
};

}  // namespace

Given ParseCommandLine(const Command& command, std::span<const std::string> words) {
  return Parser(command).Parse(words);
}

}  // namespace kifumill::cli
