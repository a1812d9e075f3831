// Resolve needs no run, so these give it manifests and facts that are written out by hand.

#include "settings/resolve.h"

#include <gmock/gmock.h>

#include "settings/options/playing.h"

namespace kifumill::settings {
namespace {

using testing::HasSubstr;

const Command& Owner() {
  static const Command kCommand = {
      .name = "run",
      .flags = Join({{{"base_dir"}, {"duration"}, {"checkpoint"}, {"from_model"}}, StoredFlags()}),
      .recipe = "strong",
      .owns_run = true};
  return kCommand;
}

const Command& Worker() {
  static const Command kCommand = {
      .name = "selfplay",
      .flags = Join({{{"base_dir"}, {"output_dir"}},
                     FlagsOf({Group::kRecipe, Group::kGame, Group::kSearch, Group::kPlay})}),
      .is_worker = true};
  return kCommand;
}

const store::Settings kFastRun = {{"recipe", "fast"},     {"input_features", "tactics"},
                                  {"board_size", "7"},    {"komi", "8.5"},
                                  {"num_readouts", "24"}, {"batch_size", "32"}};

RunFacts WithImports(const std::map<float, int64_t>& games_by_komi) {
  return {.survey = store::RunSurvey{.only_imports = true}, .imports = {.by_komi = games_by_komi}};
}

RunFacts WithCheckpoint() {
  return {.checkpoint =
              CheckpointFacts{.prefix = "net", .architecture = {.conv_width = 48}, .komi = 5.5F}};
}

struct Case {
  store::Settings flags = {};
  store::Settings manifest = {};
  RunFacts facts = {};
  const Command* command = &Owner();

  Resolution Resolved() const {
    return Resolve({.command = command, .flags = flags}, manifest, facts);
  }
};

TEST(Resolve, GivesEachSettingItsValueAndItsOrigin) {
  const std::vector<std::pair<Case, std::string>> rows = {
      {{}, "komi=7.5 default"},
      {{}, "batch_size=128 recipe"},
      {{.manifest = kFastRun}, "batch_size=32 run"},
      {{.manifest = kFastRun}, "learning_rate=0.02 recipe"},
      {{.flags = {{"batch_size", "8"}}, .manifest = kFastRun}, "batch_size=8 given"},
      {{.manifest = kFastRun, .command = &Worker()}, "num_readouts=24 run"},
      {{.command = &Worker()}, "num_readouts=100 default"},
      {{.flags = {{"recipe", "minigo"}}, .manifest = kFastRun, .command = &Worker()},
       "num_readouts=100 default"},
      {{.flags = {{"komi", "3.5"}}}, "komi_spread=0 implied"},
      {{.flags = {{"komi", "3.5"}}, .manifest = {{"komi_spread", "2"}}}, "komi_spread=2 run"},
      {{.flags = {{"num_readouts", "8"}}}, "mature_steps=0 implied"},
      {{}, "td_sharpness=2 recipe"},
      {{.flags = {{"td_lambda", "0.5"}}, .manifest = {{"td_sharpness", "3"}}},
       "td_sharpness=3 run"},
      {{.manifest = {{"td_lambda", "0.97"}}}, "td_sharpness=1 run"},
      {{}, "window_share=0.3 recipe"},
      {{.manifest = {{"min_window", "2000"}}}, "window_share=0 run"},
      {{}, "symmetric=true recipe"},
      {{.manifest = {{"random_rotation", "true"}}}, "symmetric=false run"},
      {{.flags = {{"use_se", "true"}}}, "symmetric=false implied"},
      {{.facts = WithCheckpoint()}, "symmetric=false implied"},
      {{.flags = {{"trunk_layers", "3"}}}, "grow_to=0 implied"},
      {{.flags = {{"input_features", "agz"}}}, "recipe=strong default"},
      {{.flags = {{"input_features", "agz"}}}, "handicap_pct=0 implied"},
      {{.manifest = {{"input_features", "agz"}}}, "recipe=fast implied"},
      {{.facts = WithCheckpoint()}, "conv_width=48 network"},
      {{.facts = WithCheckpoint()}, "komi=5.5 network"},
      {{.flags = {{"recipe", "fast"}}, .facts = WithImports({{6.5F, 3}})}, "komi=6.5 imports"},
      {{.facts = WithImports({{6.5F, 3}})}, "komi=7.5 default"},
  };
  for (const auto& [row, expected] : rows) {
    const std::string name = expected.substr(0, expected.find('='));
    const Settings settings = row.Resolved().settings;
    EXPECT_EQ(fmt::format("{}={} {}", name, settings.Text(name), Name(settings.OriginOf(name))),
              expected);
  }
}

TEST(Resolve, RefusesWhatContradictsTheRun) {
  const std::vector<std::pair<Case, std::string>> rows = {
      {{.flags = {{"board_size", "9"}}, .manifest = kFastRun}, "which has 7"},
      {{.flags = {{"recipe", "strong"}}, .manifest = kFastRun}, "of --recipe=strong, does not fit"},
      {{.flags = {{"komi", "3"}}, .manifest = kFastRun, .command = &Worker()}, "which has 8.5"},
      {{.flags = {{"komi", "3"}}, .manifest = kFastRun, .facts = {.has_games = true}},
       "which has 8.5"},
      {{.flags = {{"symmetric", "true"}}, .facts = WithCheckpoint()}, "from its first step"},
      {{.flags = {{"symmetric", "true"}, {"recipe", "fast"}}}, "--nobatch_norm"},
      {{.flags = {{"conv_width", "8"}}, .facts = WithCheckpoint()}, "it is 48, not 8"},
      {{.flags = {{"recipe", "fast"}}, .facts = WithImports({{6.5F, 3}, {7.5F, 1}})},
       "the komi is 6.5 in 3 games, 7.5 in 1 game"},
  };
  for (const auto& row : rows) {
    EXPECT_THAT([&] { row.first.Resolved(); },
                testing::ThrowsMessage<UsageError>(HasSubstr(row.second)));
  }
}

TEST(Resolve, NotesAChangeToTheRun) {
  const Case row = {.flags = {{"komi", "3"}}, .manifest = kFastRun};
  EXPECT_THAT(row.Resolved().notes,
              testing::ElementsAre("Changing --komi from 8.5 to 3 for the run"));
}

TEST(Resolve, NotesWhatAFlagDoesToTheScheduleOfTheSearch) {
  const store::Settings run = {{"num_readouts", "16"}, {"mature_steps", "4000"}};
  const auto notes = [&](store::Settings flags) {
    return Case{.flags = std::move(flags), .manifest = run}.Resolved().notes;
  };
  EXPECT_THAT(notes({{"num_readouts", "16"}}),
              testing::ElementsAre(HasSubstr("Changing --mature_steps from 4000 to 0")));
  EXPECT_THAT(notes({{"gumbel_temperature", "1"}}),
              testing::ElementsAre(HasSubstr("only for models of under 4000 steps")));
}

TEST(Resolve, TimeAndCoresChangeNothingThatARunStores) {
  const Settings pilot = Case{}.Resolved().settings;
  const Settings night =
      Case{.flags = {{"duration", "12h"}, {"threads", "64"}}}.Resolved().settings;
  for (const Flag& flag : StoredFlags()) {
    EXPECT_EQ(night.Text(flag.name), pilot.Text(flag.name)) << flag.name;
  }
}

TEST(Resolve, ARunRatesWithTheSearchOfAMatch) {
  const Settings run = Case{}.Resolved().settings;
  ASSERT_EQ(run.search, "gumbel");
  const arena::BotOptions bot = RatingFrom(run).bot;
  EXPECT_EQ(bot.algorithm, mcts::Algorithm::kPuct);
  EXPECT_EQ(bot.puct.fpu_reduction, BotFrom(Settings(), 1, 1).puct.fpu_reduction);
}

TEST(Table, EachRecipesValuesAreOnesThatAUserCouldGive) {
  for (const Setting& setting : AllSettings()) {
    if (!setting.is_stored()) continue;
    for (const char* recipe : {"minigo", "fast", "strong"}) {
      const std::string value = setting.ValueIn(recipe).value_or(Settings().Text(setting.name));
      EXPECT_EQ(Checked(setting, value), value) << setting.name;
    }
  }
}

}  // namespace
}  // namespace kifumill::settings
