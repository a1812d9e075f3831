#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "arena/tournament/reports.h"
#include "base/text.h"
#include "go/sgf/text.h"

namespace kifumill::arena {
namespace {

constexpr double kPlotLeft = 64;
constexpr double kPlotRight = 560;
constexpr double kPlotTop = 20;
constexpr double kPlotBottom = 400;
constexpr double kLabelHeight = 15;
constexpr size_t kLongestLabel = 44;
// Okabe and Ito's, which the colour-blind can tell apart.
constexpr std::array kRunColors = {"#0072b2", "#d55e00", "#009e73",
                                   "#cc79a7", "#e69f00", "#56b4e9"};
constexpr const char* kLevelColor = "#666";

std::string XmlLabel(std::string_view name) {
  // It is the end of a path that tells it from the others.
  const std::string cut = name.size() <= kLongestLabel
                              ? std::string(name)
                              : fmt::format("...{}", name.substr(name.size() - kLongestLabel));
  std::string text;
  for (const char letter : go::ValidUtf8(Excerpt(cut, cut.size()))) {
    text += letter == '&'   ? "&amp;"
            : letter == '<' ? "&lt;"
            : letter == '>' ? "&gt;"
                            : std::string(1, letter);
  }
  return text;
}

// Maps a range, widened to round values, onto pixels.
struct Axis {
  Axis(double least, double most, double first_pixel, double last_pixel)
      : from(first_pixel), to(last_pixel) {
    constexpr int kMaxSteps = 8;
    for (int i = 0; (most - least) / step > kMaxSteps; ++i) step *= i % 3 == 1 ? 2.5 : 2;
    low = step * std::floor(least / step);
    steps = std::max(1, static_cast<int>(std::ceil((most - low) / step)));
  }
  double tick(int index) const { return low + index * step; }
  double operator()(double value) const {
    return from + (value - low) / (steps * step) * (to - from);
  }

  double from, to;
  double step = 1;
  double low = 0;
  int steps = 1;
};

struct Mark {
  double seconds;
  rating::Estimate rating;
};

// A run's models or, without times, one other player.
struct Series {
  std::string name;
  bool is_run;
  std::vector<Mark> marks;
};

// The strongest first, by where each ends.
std::vector<Series> SeriesOf(std::span<const Standing> standings) {
  std::vector<Series> all;
  for (const auto& [participant, rating, games, points] : standings) {
    if (!rating) continue;
    const bool is_run = participant->training_seconds.has_value();
    const std::string& name = is_run ? participant->run : participant->entrant.name;
    auto series = std::ranges::find(all, name, &Series::name);
    if (series == all.end()) series = all.insert(all.end(), {name, is_run, {}});
    series->marks.push_back({participant->training_seconds.value_or(0), *rating});
  }
  for (Series& series : all) std::ranges::sort(series.marks, {}, &Mark::seconds);
  std::ranges::sort(all, std::greater(), [](const Series& s) { return s.marks.back().rating.elo; });
  return all;
}

std::string Line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" {}/>)"
                     "\n",
                     x1, y1, x2, y2, style);
}

std::string Label(double x, double y, std::string_view anchor, std::string_view text,
                  std::string_view color = "#333") {
  return fmt::format(
      R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}" stroke="none">{}</text>)"
      "\n",
      x, y + 4, anchor, color, text);
}

std::string Grid(const Axis& x, const Axis& y, std::string_view unit) {
  std::string svg = Label(kPlotLeft - 8, kPlotTop - 14, "end", "Elo");
  for (int i = 0; i <= y.steps; ++i) {
    svg += Line(kPlotLeft, y(y.tick(i)), kPlotRight, y(y.tick(i)), R"(stroke="#e4e4e4")");
    svg += Label(kPlotLeft - 8, y(y.tick(i)), "end", fmt::format("{}", std::lround(y.tick(i))));
  }
  if (unit.empty()) return svg;
  for (int i = 0; i <= x.steps; ++i) {
    svg += Label(x(x.tick(i)), kPlotBottom + 14, "middle", fmt::format("{:g}", x.tick(i)));
  }
  return svg + Label((kPlotLeft + kPlotRight) / 2, kPlotBottom + 34, "middle",
                     fmt::format("{} of training; bars are 95% intervals", unit));
}

std::string Curve(const Series& series, const std::function<double(double)>& x, const Axis& y) {
  std::string svg;
  std::string points;
  for (const auto& [seconds, rating] : series.marks) {
    points += fmt::format("{:.1f},{:.1f} ", x(seconds), y(rating.elo));
    svg += Line(x(seconds), y(rating.low), x(seconds), y(rating.high), R"(opacity="0.5")");
    svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)"
                       "\n",
                       x(seconds), y(rating.elo));
  }
  return svg + fmt::format(R"(<polyline points="{}" fill="none" stroke-width="2"/>)"
                           "\n",
                           points);
}

}  // namespace

std::string DrawStrength(std::span<const Standing> standings) {
  const std::vector<Series> all = SeriesOf(standings);
  double longest = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const Series& series : all) {
    for (const auto& [seconds, rating] : series.marks) {
      longest = std::max(longest, seconds);
      lowest = std::min(lowest, series.is_run ? rating.low : rating.elo);
      highest = std::max(highest, series.is_run ? rating.high : rating.elo);
    }
  }
  const auto [unit, unit_seconds] = longest > 5 * 3600 ? std::pair("Hours", 3600)
                                    : longest > 300    ? std::pair("Minutes", 60)
                                                       : std::pair("Seconds", 1);
  const Axis x(0, longest / unit_seconds, kPlotLeft, kPlotRight);
  const Axis y(lowest, highest, kPlotBottom, kPlotTop);
  const auto x_of_seconds = [&, scale = unit_seconds](double seconds) {
    return x(seconds / scale);
  };

  std::string body = Grid(x, y, std::ranges::any_of(all, &Series::is_run) ? unit : "");
  size_t runs = 0;
  double label_y = 0;
  for (const Series& series : all) {
    const char* color = series.is_run ? kRunColors[runs++ % kRunColors.size()] : kLevelColor;
    const double level = y(series.marks.back().rating.elo);
    label_y = std::max(level, label_y + kLabelHeight);
    body += fmt::format(
        R"(<g stroke="{0}" fill="{0}">)"
        "\n{1}{2}</g>\n",
        color,
        series.is_run ? Curve(series, x_of_seconds, y)
                      : Line(kPlotLeft, level, kPlotRight, level, R"(stroke-dasharray="5 4")"),
        Label(kPlotRight + 10, label_y, "start", XmlLabel(series.name), color));
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -4 900 {:.0f}" font-family="sans-serif")"
      R"( font-size="12" style="background: white">)"
      "\n{}</svg>\n",
      std::max(kPlotBottom + 50, label_y + kLabelHeight), body);
}

}  // namespace kifumill::arena
