#include "store/history.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

namespace kifumill::store {
namespace {

constexpr int kHistoryVersion = 1;
constexpr uint64_t kMaxHistoryBytes = 1 << 30;

}  // namespace

std::string HistoryLine(const HistoryEntry& entry) {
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
  if (!entry.copy_of.empty()) line["copy_of"] = entry.copy_of;
  return line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string ReadHistory(const RunDirectory& run) {
  return run.fs().Stat(run.history()) ? ReadFile(run.history(), kMaxHistoryBytes, run.fs()) : "";
}

std::vector<Rating> Ratings(const RunDirectory& run) {
  const std::string text = ReadHistory(run);
  std::vector<Rating> ratings;
  for (const std::string_view line : Split(text, "\n")) {
    if (line.find("\"elo\"") == std::string_view::npos) continue;
    auto entry = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (entry.is_object() && entry["elo"].is_number() && entry["model"].is_string() &&
        entry["published"] != false) {
      ratings.push_back({entry["model"].get<std::string>(), entry["elo"].get<double>()});
    }
  }
  std::ranges::reverse(ratings);
  return ratings;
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

}  // namespace kifumill::store
