#include "store/history.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

namespace kifumill::store {
namespace {

constexpr int kHistoryVersion = 1;
constexpr uint64_t kMaxHistoryBytes = 1 << 30;

// For lines that do not say how long they took, a longer gap means that the run stood still.
constexpr double kLongestGapSeconds = 600;

std::vector<RatingMatch> MatchesIn(const nlohmann::json& line) {
  std::vector<RatingMatch> matches;
  if (!line.contains("matches")) return matches;
  for (const nlohmann::json& match : line["matches"]) {
    const rating::Score score = {match.at("pairs"), match.at("singles")};
    if (std::min(std::ranges::min(score.pairs), std::ranges::min(score.singles)) < 0) continue;
    matches.push_back({match.at("opponent"), score});
  }
  return matches;
}

std::optional<HoldoutScores> HoldoutIn(const nlohmann::json& line) {
  if (!line.contains("holdout") || !line["holdout"].contains("games")) return std::nullopt;
  const nlohmann::json& scores = line["holdout"];
  return HoldoutScores{.examples = scores.at("examples"),
                       .policy_loss = scores.at("policy_loss"),
                       .value_loss = scores.at("value_loss"),
                       .top1 = scores.at("top1"),
                       .target_value_loss = scores.at("target_value_loss"),
                       .games = scores.at("games")};
}

Work WorkOfLine(const nlohmann::json& line) {
  const auto count = [&](const char* key) -> std::optional<int64_t> {
    if (!line.contains(key) || !line[key].is_number_unsigned()) return std::nullopt;
    return line[key].get<int64_t>();
  };
  return {count("games"), count("evaluations")};
}

}  // namespace

Work operator+(const Work& a, const Work& b) {
  const auto add = [](std::optional<int64_t> x, std::optional<int64_t> y) {
    return y ? x.value_or(0) + *y : x;
  };
  return {add(a.games, b.games), add(a.evaluations, b.evaluations)};
}

std::string HistoryLine(const HistoryEntry& entry, double seconds) {
  nlohmann::ordered_json line = {
      {"version", kHistoryVersion},         {"model", entry.model},
      {"time", UnixMicros() / 1'000'000},   {"step", entry.step},
      {"examples", entry.examples},         {"loss", entry.losses.total},
      {"policy_loss", entry.losses.policy}, {"value_loss", entry.losses.value},
      {"published", entry.published},       {"seconds", std::round(seconds * 100) / 100}};
  if (entry.backlog > 0) line["backlog"] = entry.backlog;
  if (entry.games) line["games"] = *entry.games;
  if (entry.evaluations) line["evaluations"] = *entry.evaluations;
  if (const auto& holdout = entry.holdout) {
    line["holdout"] = {{"examples", holdout->examples},
                       {"games", holdout->games},
                       {"policy_loss", holdout->policy_loss},
                       {"value_loss", holdout->value_loss},
                       {"top1", holdout->top1},
                       {"target_value_loss", holdout->target_value_loss}};
  }
  if (entry.elo) line["elo"] = *entry.elo;
  for (const auto& [opponent, score] : entry.matches) {
    line["matches"].push_back(
        {{"opponent", opponent}, {"pairs", score.pairs}, {"singles", score.singles}});
  }
  if (entry.gate_score) line["gate_score"] = *entry.gate_score;
  if (!entry.copy_of.empty()) line["copy_of"] = entry.copy_of;
  return line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string ReadHistory(const RunDirectory& run) {
  return run.fs().Stat(run.history()) ? ReadFile(run.history(), kMaxHistoryBytes, run.fs()) : "";
}

std::vector<bool> AbandonedLines(std::span<const std::string_view> lines) {
  std::vector<bool> abandoned(lines.size());
  nlohmann::json restored;  // The model that a later line went back to, until its line is found.
  for (size_t i = lines.size(); i-- > 0;) {
    if (restored.is_null() && lines[i].find("\"copy_of\"") == std::string_view::npos) continue;
    auto line = nlohmann::json::parse(lines[i], nullptr, /*allow_exceptions=*/false);
    if (!line.is_object()) continue;
    abandoned[i] = !restored.is_null() && line["model"] != restored;
    if (!abandoned[i]) restored = line["copy_of"].is_string() ? line["copy_of"] : nlohmann::json();
  }
  return abandoned;
}

std::vector<PastModel> PastModels(std::string_view history) {
  std::vector<PastModel> models;
  double seconds = 0;
  Work work;
  std::optional<double> last_time;
  const std::vector<std::string_view> lines = Split(history, "\n");
  const std::vector<bool> abandoned = AbandonedLines(lines);
  for (size_t i = 0; i < lines.size(); ++i) {
    try {
      const auto line = nlohmann::json::parse(lines[i]);
      const double time = line.value("time", 0.0);
      const double gap = time - last_time.value_or(time);
      last_time = time;
      seconds += std::max(0.0, line.value("seconds", gap < kLongestGapSeconds ? gap : 0));
      work = work + WorkOfLine(line);
      if (!line.value("published", true)) continue;
      models.push_back(
          {.name = line.at("model"),
           .step = line.value("step", int64_t{0}),
           .training_seconds = seconds,
           .elo = line.contains("elo") ? std::optional(line["elo"].get<double>()) : std::nullopt,
           .matches = MatchesIn(line),
           .backlog = line.value("backlog", int64_t{0}),
           .losses = {.policy = line.value("policy_loss", 0.0),
                      .value = line.value("value_loss", 0.0)},
           .holdout = HoldoutIn(line),
           .work = work,
           .abandoned = abandoned[i]});
    } catch (const nlohmann::json::exception&) {
      continue;
    }
  }
  return models;
}

Work WorkIn(std::string_view history) {
  Work total;
  for (const std::string_view text : Split(history, "\n")) {
    total = total + WorkOfLine(nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false));
  }
  return total;
}

std::string Describe(const HistoryEntry& entry) {
  std::string text = entry.model + ":";
  if (entry.games) text += fmt::format(" {},", Counted(*entry.games, "game"));
  text += fmt::format(" step {}, policy {:.3f}, value {:.3f}", entry.step, entry.losses.policy,
                      entry.losses.value);
  if (const auto& holdout = entry.holdout) {
    // Each run has a value target of its own, and the outcome means the same in all.
    text +=
        fmt::format("; holdout {:.3f}, outcome {:.3f}, top-1 {:.1f}% on {}", holdout->policy_loss,
                    holdout->value_loss, 100 * holdout->top1, Counted(holdout->games, "game"));
  }
  if (entry.elo) text += fmt::format("; Elo {:+.0f}", *entry.elo);
  if (entry.gate_score) text += fmt::format("; {:.1f}% at the gate", 100 * *entry.gate_score);
  return entry.published ? text : text + "; not published";
}

}  // namespace kifumill::store
