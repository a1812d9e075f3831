#include "status/history_view.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "store/ratings.h"

namespace kifumill::status {
namespace {

using Json = HistoryView::Json;

// These keep a response small however long the run has been going.
constexpr size_t kShownLines = 1000;
constexpr size_t kShownRatings = 500;

// At most `limit` of them, evenly spread, with the last.
std::vector<size_t> Thinned(const std::vector<size_t>& all, size_t limit) {
  std::vector<size_t> kept;
  const size_t count = std::min(all.size(), limit);
  for (size_t i = 1; i <= count; ++i) kept.push_back(all[i * all.size() / count - 1]);
  return kept;
}

// Null if it is no whole object, or far longer than any that a trainer writes.
Json ParseLine(std::string_view line) {
  constexpr size_t kMaxLineBytes = 64 << 10;
  constexpr int kMaxNesting = 8;
  if (line.size() > kMaxLineBytes) return {};
  const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth < kMaxNesting; };
  Json entry = Json::parse(line, shallow, /*allow_exceptions=*/false);
  if (!entry.is_object()) return {};
  // A rollback trains nothing, so its losses of 0 are no measurements.
  if (entry.contains("copy_of")) {
    for (const char* key : {"loss", "policy_loss", "value_loss"}) entry.erase(key);
  }
  return entry;
}

Json ShownLines(std::span<const std::string_view> lines) {
  std::vector<size_t> rated;
  std::vector<size_t> others;
  for (size_t i = 0; i < lines.size(); ++i) {
    (lines[i].find("\"elo\"") == std::string_view::npos ? others : rated).push_back(i);
  }
  std::vector<size_t> kept = Thinned(rated, kShownLines - std::min(others.size(), kShownLines / 2));
  std::ranges::copy(Thinned(others, kShownLines - kept.size()), std::back_inserter(kept));
  std::ranges::sort(kept);
  const std::vector<bool> abandoned = store::AbandonedLines(lines);
  Json shown = Json::array();
  for (const size_t i : kept) {
    Json entry = ParseLine(lines[i]);
    if (entry.is_null()) continue;
    if (abandoned[i]) entry["abandoned"] = true;
    shown.push_back(std::move(entry));
  }
  return shown;
}

Json RatingJson(const store::Rating& rating) {
  return {{"model", rating.model},
          {"training_seconds", rating.training_seconds},
          {"elo", rating.estimate.elo},
          {"elo_low", rating.estimate.low},
          {"elo_high", rating.estimate.high}};
}

}  // namespace

void HistoryView::Refresh(const store::RunDirectory& run) {
  const FileInfo info = run.fs().Stat(run.history()).value_or(FileInfo());
  if (size_and_time_ == std::pair(info.size, info.modified_micros)) return;
  const std::string text = ReadHistory(run);
  size_and_time_ = {info.size, info.modified_micros};
  const std::vector<std::string_view> lines = Split(text, "\r\n");
  lines_ = ShownLines(lines);

  figures_.clear();
  for (const std::string_view line : lines | std::views::reverse | std::views::take(kShownLines)) {
    Json entry = ParseLine(line);
    if (!entry["model"].is_string()) continue;
    figures_.try_emplace(
        entry["model"].get<std::string>(),
        Json{{"policy_loss", entry["policy_loss"]}, {"value_loss", entry["value_loss"]}});
  }

  const std::vector<store::Rating> ratings = FitRatings(store::PastModels(text));
  std::vector<size_t> later;
  for (size_t i = 0; i < ratings.size(); ++i) {
    figures_[ratings[i].model]["elo"] = ratings[i].estimate.elo;
    if (i > 0 && !ratings[i].abandoned) later.push_back(i);
  }
  ratings_ = ratings.empty() ? Json::array() : Json::array({RatingJson(ratings[0])});
  for (const size_t i : Thinned(later, kShownRatings - 1))
    ratings_.push_back(RatingJson(ratings[i]));
}

void HistoryView::Describe(const std::string& model, Json& json) const {
  if (figures_.contains(model)) json.update(figures_.at(model));
}

}  // namespace kifumill::status
