#include "store/manifest.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace kifumill::store {
namespace {

constexpr int kManifestVersion = 1;
constexpr uint64_t kMaxManifestBytes = 64 << 10;

// The only ones that this release plays.
nlohmann::json Rules() { return {{"scoring", "area"}, {"ko", "positional"}, {"suicide", false}}; }

Settings ParseManifest(std::string_view text) {
  const auto manifest = nlohmann::json::parse(WithoutByteOrderMark(text));
  if (const int64_t version = manifest.at("version"); version > kManifestVersion) {
    Fail("a later release wrote it: its version is {}, and this release knows {}", version,
         kManifestVersion);
  }
  if (manifest.at("rules") != Rules()) Fail("its rules are not ours, which are {}", Rules().dump());
  Settings settings;
  for (const auto& [name, value] :
       manifest.at("settings").get_ref<const nlohmann::json::object_t&>()) {
    if (!value.is_primitive()) Fail("\"{}\" must be a number, a text or a switch", Excerpt(name));
    settings[name] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return settings;
}

}  // namespace

std::optional<Settings> ReadManifest(const RunDirectory& run) {
  if (!run.fs().Stat(run.manifest())) return std::nullopt;
  const std::string text = ReadFile(run.manifest(), kMaxManifestBytes, run.fs());
  try {
    return NamingFile(run.manifest(), [&] { return ParseManifest(text); });
  } catch (const nlohmann::json::exception& error) {
    throw Error(
        run.manifest(),
        fmt::format("it is damaged: {}. Mend it, or remove it and give the run's flags again",
                    error.what()));
  }
}

std::string FormatManifest(const Settings& settings) {
  auto values = nlohmann::json::object();
  for (const auto& [name, text] : settings) {
    const auto value = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
    values[name] = value.is_number() || value.is_boolean() ? value : nlohmann::json(text);
  }
  const nlohmann::ordered_json manifest = {
      {"version", kManifestVersion}, {"rules", Rules()}, {"settings", values}};
  return manifest.dump(2) + '\n';
}

}  // namespace kifumill::store
