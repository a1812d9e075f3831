#include "rating/scoreboard.h"

namespace kifumill::rating {

void Scoreboard::Add(int64_t game, uint64_t identity, int half_points) {
  const bool is_new = seen_.emplace(identity, game % 2).second;
  repeats_in_a_row_ = is_new ? 0 : repeats_in_a_row_ + 1;
  const std::optional<int> result = is_new ? std::optional(half_points) : std::nullopt;
  const auto [entry, is_first] = waiting_.emplace(game / 2, result);
  if (is_first) return;
  const std::optional<int> partner = entry->second;
  waiting_.erase(entry);
  if (result && partner) {
    ++settled_.pairs[*result + *partner];
  } else if (result || partner) {
    ++settled_.singles[result.value_or(0) + partner.value_or(0)];
  }
}

Score Scoreboard::score() const {
  Score all = settled_;
  for (const auto& [pair, result] : waiting_) {
    if (result) ++all.singles[*result];
  }
  return all;
}

}  // namespace kifumill::rating
