#include "arena/tournament/tournament.h"

#include "arena/tournament/reports.h"
#include "arena/tournament/schedule.h"
#include "tests/support/testing.h"

namespace kifumill::arena {
namespace {

using testing::HasSubstr;

// Plays a whole schedule between players of known strength, of whom the first is the anchor.
Schedule Simulated(const std::vector<double>& truth, Random& random) {
  std::vector<std::optional<double>> anchors(truth.size());
  anchors[0] = truth[0];
  Schedule schedule(anchors, 20);
  while (const std::optional<Fixture> fixture = schedule.Next()) {
    const double lead = truth[fixture->player] - truth[fixture->opponent];
    EXPECT_TRUE(schedule.Record(*fixture, random.Next(),
                                random.Chance(rating::ExpectedScore(lead)) ? 2 : 0));
  }
  return schedule;
}

TEST(Schedule, SpendsGamesOnCloseRivalsAndLinksEveryone) {
  Random random(1);
  const std::vector<double> truth = {0, 2050, 100, 2000, 4000};
  const Schedule schedule = Simulated(truth, random);
  for (const auto& [player, opponent, score] : schedule.Encounters()) {
    const double gap = std::abs(truth[player] - truth[opponent]);
    EXPECT_TRUE(gap > 100 || score.games() == 20);
    EXPECT_TRUE(gap < 3000 || score.games() <= 4);
  }
  EXPECT_GT(schedule.Fit().Rating(4).value().elo, schedule.Fit().Rating(1).value().elo);
}

// Choosing games by earlier results must not spoil the intervals.
TEST(Schedule, LeavesIntervalsThatCoverTheTruth) {
  constexpr int kTournaments = 500;
  Random random(2);
  double covered = 0;
  for (int i = 0; i < kTournaments; ++i) {
    std::vector<double> truth = {0};
    while (truth.size() < 5) truth.push_back(truth.back() + 250 * random.Uniform());
    random.Shuffle(truth);
    const rating::Fit fit = Simulated(truth, random).Fit();
    for (size_t player = 1; player < truth.size(); ++player) {
      covered +=
          fit.Rating(player)->low <= truth[player] && truth[player] <= fit.Rating(player)->high;
    }
  }
  covered /= 4 * kTournaments;
  RecordProperty("coverage", std::to_string(covered));
  EXPECT_NEAR(covered, 0.95, 0.02);
}

TEST(Reports, KeepNamesAsText) {
  const Participant level = {.entrant = {"=a\"<b>&\xff"}, .anchor = 0};
  const Participant model = {.entrant = {"r/1"}, .run = "<r>", .training_seconds = 90};
  const Participant absent = {.entrant = {"absent"}};
  const std::vector<Standing> standings = {
      {&model, {{100, 50, 150}}, 4, 3}, {&level, rating::Estimate(), 4, 1}, {&absent}};
  EXPECT_THAT(
      FormatCsv(standings),
      testing::EndsWith("\"r/1\",100.0,50.0,150.0,4,3,\"<r>\",90\n"
                        "\"'=a\"\"<b>&\xff\",0.0,0.0,0.0,4,1,\"\",\n\"absent\",,,,0,0,\"\",\n"));
  EXPECT_THAT(DrawStrength(standings),
              testing::AllOf(HasSubstr(">=a\"&lt;b&gt;&amp;\uFFFD<"), HasSubstr(">&lt;r&gt;<"),
                             HasSubstr("Seconds of training"), testing::Not(HasSubstr("nan"))));
  EXPECT_THAT(FormatTable(standings),
              testing::AllOf(HasSubstr("+50 to +150"), HasSubstr("unrated")));
}

}  // namespace
}  // namespace kifumill::arena
