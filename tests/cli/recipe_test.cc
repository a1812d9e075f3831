// Which recipe and which settings `run` takes when it is not told.

#include "store/models.h"
#include "tests/cli/tiny_run.h"

namespace kifumill::cli {
namespace {

class RecipeTest : public TinyRunTest {
 protected:
  // Of a new run, which ends as soon as it has stored them.
  nlohmann::json SettingsFor(const std::string& flags) const {
    remove_all(run_.base());
    return Resume(flags);
  }
  nlohmann::json Resume(const std::string& flags) const {
    Do("run --board_size=5 --num_games=1 --precision=fp32 --threads=1 " + flags);
    return Stored();
  }
};

TEST_F(RecipeTest, ItIsTheStrongOneUnlessTheRunHasAnotherNetwork) {
  EXPECT_EQ(SettingsFor("")["recipe"], "strong");
  EXPECT_EQ(Stored()["input_features"], "tactics_komi");
  EXPECT_EQ(SettingsFor("--input_features=agz")["recipe"], "strong");
  remove_all(run_.base());
  ExpectRefusal("run --network=minigo", "--recipe=fast has planes for any network");
  ExpectRefusal("run --gamma_penalty=1e-5", "needs a network with batch norm");
  Do("bootstrap --board_size=5 --trunk_layers=1");
  EXPECT_EQ(Resume("")["recipe"], "fast");
}

TEST_F(RecipeTest, ANewRunKeepsToAKomiThatIsNamed) {
  EXPECT_EQ(SettingsFor("--komi=3.5 --holdout_pct=0")["komi_spread"], 0);
  EXPECT_EQ(Stored()["handicap_pct"], 0);
  EXPECT_EQ(ExamplesIn(run_.chunks()).at(0).provenance->komi, 3.5);
  EXPECT_EQ(SettingsFor("--komi=3.5 --komi_spread=1")["komi_spread"], 1);
  EXPECT_GT(Stored()["handicap_pct"], 0);
  EXPECT_EQ(Resume("--komi=4.5")["komi_spread"], 1);
}

TEST_F(RecipeTest, NeitherTheCoresNorTheTimeChangeASetting) {
  const nlohmann::json usual = SettingsFor("--duration=1h --threads=2");
  EXPECT_EQ(SettingsFor("--duration=12h --threads=12"), usual);
}

TEST_F(RecipeTest, TheSettingsCommandShowsWhatRunTakesAndWritesNothing) {
  ExpectRefusal("settings", "no such run directory");
  const nlohmann::json planned =
      test::Kifumill({"settings", "--json", "--board_size=5", "--threads=1", "--komi=3.5"}).json();
  const nlohmann::json stored = SettingsFor("--komi=3.5");
  for (const auto& [name, value] : stored.items()) EXPECT_EQ(planned[name]["value"], value) << name;
  EXPECT_EQ(planned["komi_spread"]["origin"], "implied");

  const auto before = Contents();
  const std::string text =
      test::Kifumill({"settings", "--base_dir", run_.base(), "--gate=0.5"}).out;
  EXPECT_THAT(text, testing::ContainsRegex("--komi=3.5 +# run\n"));
  EXPECT_THAT(text, testing::ContainsRegex("--gate=0.5 +# given\n"));
  EXPECT_TRUE(Contents() == before);

  test::Write(dir_ / "same.flags", test::Kifumill({"settings", "--base_dir", run_.base()}).out);
  EXPECT_EQ(SettingsFor("--flagfile=" + (dir_ / "same.flags").string()), stored);
}

TEST_F(RecipeTest, SettingsAndInspectTellWhetherTheNetworkIsStillSymmetric) {
  const auto is_symmetric = [&] {
    const Path newest = store::ListModels(run_.models()).back();
    return test::Kifumill({"inspect", "--json", newest}).json()["symmetric"].get<bool>();
  };
  const std::string train = "run --board_size=5 --steps=20 --batch_size=4 --threads=1";
  Do(train);
  EXPECT_TRUE(is_symmetric());
  Do(train + " --nosymmetric");
  EXPECT_FALSE(is_symmetric());
  ExpectRefusal("settings --symmetric", "from its first step");
}

TEST_F(RecipeTest, AMatureModelSearchesTwiceAsLongUnlessReadoutsAreNamed) {
  const auto first_visits = [&](const std::string& flags) {
    const Path games = dir_ / "games";
    remove_all(games);
    Do("selfplay --num_games=1 --holdout_pct=0 --threads=1 " + flags, {"--output_dir", games});
    return ExamplesIn(games).at(0).n;
  };
  Do("bootstrap --recipe=strong --board_size=5 --conv_width=8 --num_readouts=3 --mature_steps=2");
  EXPECT_EQ(first_visits(""), 3);
  Do("run --steps=2 --batch_size=4 --steps_per_model=2 --threads=1");
  EXPECT_EQ(first_visits(""), 6);
  EXPECT_EQ(first_visits("--num_readouts=5"), 5);
  EXPECT_EQ(Resume("--num_readouts=4")["mature_steps"], 0);
}

}  // namespace
}  // namespace kifumill::cli
