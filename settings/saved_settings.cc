#include "settings/saved_settings.h"

#include <algorithm>

#include <glog/logging.h>

#include "base/atomic_file.h"
#include "base/files.h"
#include "base/random.h"
#include "base/text.h"

namespace kifumill::settings {
namespace {

constexpr int kSavedFormat = 2;
constexpr std::string_view kHeaderStart = "# Settings of 'kifumill ";
constexpr std::string_view kHeaderMiddle = "', format ";

struct SavedFile {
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
std::vector<SavedFile> SavedFilesOf(const store::RunDirectory& run) {
  std::vector<SavedFile> files;
  if (!run.fs().Stat(run.settings()).value_or(FileInfo{}).is_directory) return files;
  for (const DirectoryEntry& entry : run.fs().List(run.settings())) {
    if (entry.is_directory || !entry.name.ends_with(".flags")) continue;
    const Path path = run.settings() / entry.name;
    const std::string text = ReadFile(path, kMaxFlagFileBytes, run.fs());
    const std::optional<SavedHeader> header = ParseSavedHeader(text);
    if (!header || header->format > kSavedFormat) continue;
    std::string comments;
    for (const std::string_view line : Split(text, "\r\n")) {
      if (line.starts_with("# --")) comments.append(line.substr(2)).append("\n");
    }
    NamingFile(path, [&] {
      files.push_back({run.fs().Stat(path).value_or(FileInfo{}).modified_micros, header->command,
                       SettingsIn(text), SettingsIn(comments)});
    });
  }
  std::ranges::stable_sort(files, {}, &SavedFile::micros);
  return files;
}

}  // namespace

void SaveSettings(const Invocation& invocation, const store::RunDirectory& run) {
  const Settings& settings = invocation.settings;
  const Command& command = *invocation.command;
  std::string in_force;
  // As comments, since giving a flag can mean more than its value: it may override a checkpoint's.
  std::string defaults;
  for (const Flag& flag : command.flags) {
    const std::string value = settings.Text(flag.name);
    if (NamesDestination({0, flag.name, value})) continue;
    const std::string line = FormatFlagLine(flag.name, value) + '\n';
    settings.Knows(flag.name) ? in_force += line : defaults += "# " + line;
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

store::Settings SettingsLastUsed(const store::RunDirectory& run) {
  std::map<std::string, SavedFile> last_of;
  for (SavedFile& file : SavedFilesOf(run)) {
    const bool owns = file.command == "run" || file.command == "train";
    last_of[owns ? "owner" : file.command] = std::move(file);
  }
  const auto is_not_adopted = [](const auto& entry) {
    const Setting& setting = *FindSetting(entry.first);
    // Nothing may be removed on the strength of a guess.
    return !setting.is_stored() || setting.is_fixed() || setting.name == "max_disk_mb";
  };

  SavedFile& owner = last_of["owner"];
  if (!owner.command.empty())
    owner.defaults.try_emplace("recipe", owner.command == "run" ? "fast" : "minigo");
  if (owner.given.contains("trunk_layers")) owner.defaults["grow_to"] = "0";
  store::Settings settings = owner.given;
  // The games tell the komi better than the last worker, which may have been a trial.
  last_of["selfplay"].given.erase("komi");
  for (const char* role : {"selfplay", "gather"}) {
    for (const auto& [name, value] : last_of[role].given) {
      if (!owner.defaults.contains(name)) settings.try_emplace(name, value);
    }
  }
  std::erase_if(settings, is_not_adopted);
  std::string flags;
  for (const auto& [name, value] : settings) flags += " " + FormatFlagLine(name, value);
  LOG_IF(INFO, !flags.empty()) << "The run has no manifest, and was last used with" << flags;

  settings.merge(owner.defaults);
  std::erase_if(settings, is_not_adopted);
  return settings;
}

}  // namespace kifumill::settings
