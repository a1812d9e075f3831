#include "cli/settings/saved_settings.h"

#include <algorithm>

#include "base/atomic_file.h"
#include "base/files.h"
#include "base/random.h"
#include "base/text.h"

namespace kifumill::cli {
namespace {

constexpr int kSavedFormat = 2;
constexpr std::string_view kHeaderStart = "# Settings of 'kifumill ";
constexpr std::string_view kHeaderMiddle = "', format ";

struct OldFile {
  int64_t micros;
  std::string command;
  store::Settings given = {};
  store::Settings defaults = {};
};

store::Settings SettingsIn(std::string_view text) {
  store::Settings settings;
  for (const FlagLine& line : ParseFlagFile(text)) {
    if (line.value && FindSetting(line.name)) settings[line.name] = *line.value;
  }
  return settings;
}

// Oldest first.
std::vector<OldFile> FilesOfFormat1(const store::RunDirectory& run) {
  std::vector<OldFile> files;
  if (!run.fs().Stat(run.settings()).value_or(FileInfo{}).is_directory) return files;
  for (const DirectoryEntry& entry : run.fs().List(run.settings())) {
    if (entry.is_directory || !entry.name.ends_with(".flags")) continue;
    const Path path = run.settings() / entry.name;
    const std::string text = ReadFile(path, kMaxFlagFileBytes, run.fs());
    const std::optional<SavedHeader> header = ParseSavedHeader(text);
    if (!header || header->format != 1) continue;
    std::string comments;
    for (const std::string_view line : Split(text, "\r\n")) {
      if (line.starts_with("# --")) comments.append(line.substr(2)).append("\n");
    }
    NamingFile(path, [&] {
      files.push_back({run.fs().Stat(path).value_or(FileInfo{}).modified_micros, header->command,
                       SettingsIn(text), SettingsIn(comments)});
    });
  }
  std::ranges::stable_sort(files, {}, &OldFile::micros);
  return files;
}

}  // namespace

void SaveSettings(const Invocation& invocation, const store::RunDirectory& run) {
  const Command& command = *invocation.command;
  std::string in_force;
  // As comments, since giving a flag can mean more than its value: it may override a checkpoint's.
  std::string defaults;
  for (const Flag& flag : command.flags) {
    const std::string value = FlagValue(flag.name);
    if (NamesDestination({0, flag.name, value})) continue;
    const std::string line = FormatFlagLine(flag.name, value) + '\n';
    invocation.Knows(flag.name) ? in_force += line : defaults += "# " + line;
  }
  const std::string text = fmt::format(
      "{}{}{}{}, saved by version {}. Reuse them with --flagfile.\n"
      "{}\n# Left at their defaults:\n{}",
      kHeaderStart, command.name, kHeaderMiddle, kSavedFormat, KIFUMILL_VERSION, in_force,
      defaults);
  const Path path =
      run.settings() / fmt::format("{}-{:016x}.flags", command.name, Fingerprint(text));
  if (!run.fs().Stat(path)) WriteFileAtomically(path, text, run.fs());
}

std::optional<SavedHeader> ParseSavedHeader(std::string_view text) {
  text = WithoutByteOrderMark(text);
  const size_t middle = text.find(kHeaderMiddle);
  if (!text.starts_with(kHeaderStart) || middle == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(middle + kHeaderMiddle.size());
  return SavedHeader{std::string(text.substr(0, middle).substr(kHeaderStart.size())),
                     ParseNumber<int>(rest.substr(0, rest.find(','))).value_or(0)};
}

bool NamesDestination(const FlagLine& line) {
  const Setting* setting = FindSetting(line.name);
  return setting && setting->group == Group::kDestination && !line.value.value_or("").empty();
}

store::Settings SettingsOfOlderRelease(const store::RunDirectory& run) {
  store::Settings of_owners;
  store::Settings of_others;
  for (OldFile& file : FilesOfFormat1(run)) {
    const bool owns = file.command == "run" || file.command == "train";
    if (!owns && file.command != "selfplay" && file.command != "gather") continue;
    if (owns && !file.given.contains("grow_to") && file.given.contains("trunk_layers")) {
      file.defaults["grow_to"] = "0";
    }
    if (owns) file.defaults["recipe"] = file.command == "run" ? "fast" : "minigo";
    if (owns) of_owners.merge(file.defaults);
    for (const auto& [name, value] : file.given) (owns ? of_owners : of_others)[name] = value;
  }
  of_owners.merge(of_others);
  std::erase_if(of_owners, [](const auto& entry) {
    const Setting& setting = *FindSetting(entry.first);
    return !setting.is_stored() || setting.is_fixed();
  });
  return of_owners;
}

}  // namespace kifumill::cli
