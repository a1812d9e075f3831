#include "store/history.h"

#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

namespace kifumill::train {
namespace {

constexpr int kHistoryVersion = 1;
constexpr uint64_t kMaxHistoryBytes = 1 << 30;

}  // namespace

void AppendToHistory(const Path& file, const HistoryEntry& entry) {
  nlohmann::ordered_json line = {
      {"version", kHistoryVersion},         {"model", entry.model},
      {"time", UnixMicros() / 1'000'000},   {"step", entry.step},
      {"examples", entry.examples},         {"loss", entry.losses.total},
      {"policy_loss", entry.losses.policy}, {"value_loss", entry.losses.value},
      {"published", entry.published}};
  if (entry.games) line["games"] = *entry.games;
  if (entry.evaluations) line["evaluations"] = *entry.evaluations;
  if (const auto& holdout = entry.holdout) {
    line["holdout"] = {{"examples", holdout->examples},
                       {"policy_loss", holdout->policy_loss},
                       {"value_loss", holdout->value_loss},
                       {"top1", holdout->top1}};
  }
  if (entry.elo) line["elo"] = *entry.elo;
  AppendLine(file, line.dump());
}

std::optional<std::pair<std::string, double>> LastRating(const Path& file) {
  if (!LocalFileSystem().Stat(file)) return std::nullopt;
  const std::string text = ReadFile(file, kMaxHistoryBytes);
  const std::vector<std::string_view> lines = Split(text, "\n");
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    auto entry = nlohmann::json::parse(*line, nullptr, /*allow_exceptions=*/false);
    if (entry.is_object() && entry["elo"].is_number() && entry["model"].is_string() &&
        entry["published"] != false) {
      return {{entry["model"].get<std::string>(), entry["elo"].get<double>()}};
    }
  }
  return std::nullopt;
}

std::string Describe(const HistoryEntry& entry) {
  std::string text = entry.model + ":";
  if (entry.games) text += fmt::format(" {} games,", *entry.games);
  text += fmt::format(" step {}, policy {:.3f}, value {:.3f}", entry.step, entry.losses.policy,
                      entry.losses.value);
  if (const auto& holdout = entry.holdout) {
    text += fmt::format("; holdout {:.3f}, {:.3f}, top-1 {:.1f}%", holdout->policy_loss,
                        holdout->value_loss, 100 * holdout->top1);
  }
  if (entry.elo) text += fmt::format("; Elo {:+.0f}", *entry.elo);
  return entry.published ? text : text + "; not published";
}

}  // namespace kifumill::train
