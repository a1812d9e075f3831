#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "arena/tournament/reports.h"
#include "base/text.h"

namespace kifumill::arena {
namespace {

std::string CsvText(std::string_view text) {
  // A spreadsheet would run such a cell as a formula.
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string IntervalText(const Standing& standing) {
  if (standing.participant->anchor) return "anchor";
  if (!standing.rating) return "unrated";
  return fmt::format("{:+} to {:+}", std::lround(standing.rating->low),
                     std::lround(standing.rating->high));
}

}  // namespace

std::string FormatTable(std::span<const Standing> standings) {
  constexpr size_t kLongestName = 200;
  const auto row = [](auto... cells) {
    return fmt::format("{:>6}  {:>16}  {:>5}  {:>5}  {:>7}  {}", cells...);
  };
  std::string table = row("Elo", "95% interval", "games", "score", "trained", "player");
  for (const Standing& standing : standings) {
    const auto& [participant, rating, games, points] = standing;
    const std::optional<double> seconds = participant->training_seconds;
    table += '\n' + row(rating ? fmt::format("{:+}", std::lround(rating->elo)) : "",
                        IntervalText(standing), games,
                        games > 0 ? fmt::format("{:.0f}%", 100 * points / games) : "",
                        seconds ? FormatDuration(*seconds) : "",
                        Excerpt(participant->entrant.name, kLongestName));
  }
  return table;
}

std::string FormatCsv(std::span<const Standing> standings) {
  std::string csv = "name,elo,elo_low,elo_high,games,points,run,training_seconds\n";
  for (const auto& [participant, rating, games, points] : standings) {
    const std::optional<double> seconds = participant->training_seconds;
    csv += fmt::format(
        "{},{},{},{},{},{}\n", CsvText(participant->entrant.name),
        rating ? fmt::format("{:.1f},{:.1f},{:.1f}", rating->elo, rating->low, rating->high) : ",,",
        games, points, CsvText(participant->run), seconds ? fmt::format("{:.0f}", *seconds) : "");
  }
  return csv;
}

}  // namespace kifumill::arena
