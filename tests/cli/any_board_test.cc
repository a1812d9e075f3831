// One network for every board and komi, through all the commands.

#include <sstream>

#include "net/model_file.h"
#include "tests/cli/tiny_run.h"

namespace kifumill::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class AnyBoardTest : public TinyRunTest {
 protected:
  static std::set<int> BoardsOf(const std::vector<preprocessing::Example>& examples) {
    std::set<int> boards;
    for (const preprocessing::Example& example : examples)
      boards.insert(example.shape().board_size);
    return boards;
  }
  static constexpr const char* kStrong = "--recipe=strong --board_size=5 --rating_share=0";
};

TEST_F(AnyBoardTest, ARunMovesToLargerBoardsAndEveryRoleFollows) {
  Learn(fmt::format("{} --boards=5,7@8,7@8,7@8 --handicap_pct=0.5 --fork_pct=0.3", kStrong),
        {"--num_games=40"});
  EXPECT_THAT(BoardsOf(ExamplesIn(run_.selfplay() / "000000-bootstrap")), ElementsAre(5));
  Do("selfplay --num_games=12 --threads=1 --seed=1 --boards=6,7");
  Do("gather --strict");
  const std::vector<preprocessing::Example> examples = ExamplesIn(run_.chunks());
  EXPECT_EQ(examples.size(), ExamplesIn(run_.selfplay()).size());
  EXPECT_THAT(BoardsOf(examples), ElementsAre(5, 6, 7));
  EXPECT_EQ(test::Kifumill({"inspect", "--json", run_.base()}).json()["agrees"], true);

  std::set<float> komis;
  int handicap_games = 0;
  for (const preprocessing::Example& example : examples) {
    komis.insert(example.provenance->komi.value());
    handicap_games += example.provenance->handicap >= 2;
  }
  EXPECT_GT(komis.size(), 10);
  EXPECT_GT(handicap_games, 0);

  EXPECT_EQ(Do("train --steps=20 --train_ratio=0 --threads=1").json()["skipped"], 0);
  EXPECT_THAT(net::LoadModel(Models().back()).boards, testing::IsSupersetOf({5, 7}));
  EXPECT_EQ(Do("validate", {run_.chunks()}).json()["examples"], examples.size());
  EXPECT_EQ(Do("train --batch_size=64 --threads=1", {"--save", dir_ / "net", run_.chunks()})
                .json()["examples"],
            examples.size());

  const test::Outcome predicted = Do("predict", {run_.chunks()});
  EXPECT_EQ(std::ranges::count(predicted.out, '\n'), examples.size());
  EXPECT_EQ(predicted.json()["ownership"].size(), examples.back().ownership.size());
  EXPECT_TRUE(predicted.json()["score"].is_number());

  const Words relabel = {"--output_dir", dir_ / "relabelled", run_.chunks()};
  EXPECT_EQ(Do("analyze --num_readouts=1 --strict", relabel).json()["positions"], examples.size());
  EXPECT_THAT(BoardsOf(ExamplesIn(dir_ / "relabelled")), ElementsAre(5, 6, 7));
  Do("analyze --num_readouts=1 --board_size=6", {"--output_dir", dir_ / "6", run_.chunks()});
  EXPECT_EQ(ExamplesIn(dir_ / "6").size(), std::ranges::count(examples, 37, [](const auto& e) {
              return static_cast<int>(e.pi.size());
            }));

  const Words match = {"--num_games=1", "--num_readouts=1", "--komi=0.5", "--opponent",
                       Models().back()};
  EXPECT_THAT(Do("match --board_size=7", match).err, Not(HasSubstr("was trained")));
  EXPECT_THAT(Do("match --board_size=8", match).err,
              HasSubstr("trained on 7x7, and is far weaker on 8x8"));
  Do("freeze --board_size=7", {"--convert", Models().back(), "--output", dir_ / "7.onnx"});
  EXPECT_EQ(net::LoadModel(dir_ / "7.onnx").input.board_size, 7);
}

TEST_F(AnyBoardTest, AnalysisShowsTheNetworksScoreAndOwners) {
  // With some weights the komi, which moves the pass's prior, changes the one move searched.
  Do(fmt::format("bootstrap {} --conv_width=8 --seed=1", kStrong));
  const auto fields_at = [&](int komi) {
    const std::string commands =
        fmt::format("komi {}\nkata-genmove_analyze b 1000 rootInfo true ownership true\n", komi);
    const std::string out =
        test::Kifumill({"gtp", "--model", Models().at(0), "--num_readouts=1", "--seed=1"}, commands)
            .out;
    std::istringstream root(out.substr(out.find("scoreLead", out.rfind("rootInfo"))));
    std::string key;
    double lead = 0;
    root >> key >> lead;
    return std::pair(lead, out.substr(out.rfind("ownership"), 100));
  };
  const auto [lead, owners] = fields_at(0);
  EXPECT_NEAR(fields_at(100).first, lead - 100, 0.02);
  EXPECT_EQ(fields_at(100).second, owners);
}

TEST_F(AnyBoardTest, RefusesWhatTheNetworkCannotLearn) {
  ExpectRefusal("run --recipe=fast --boards=5,7", "--boards needs the planes tactics_komi");
  ExpectRefusal("run --recipe=fast --komi_spread=2", "--komi_spread needs the planes");
  ExpectRefusal("run --recipe=strong --boards=9x9", "--boards: \"9x9\" is not like");
  ExpectRefusal("run --recipe=strong --network=minigo", "needs --network=pooling");
  ExpectRefusal("run --recipe=strong --pattern_embedding --boards=5,7",
                "without --pattern_embedding");
  Learn("--recipe=fast --board_size=5");
  ExpectRefusal("selfplay --boards=5,7", "--boards needs the planes tactics_komi");
  ExpectRefusal("run --recipe=strong", "does not fit this run");
}

TEST_F(AnyBoardTest, ARunStartsFromAModelOnAnotherBoard) {
  ExpectRefusal("run --from_model=built-in --conv_width=8", "does not fit the model's network");
  ExpectRefusal("run --from_model=nowhere.minigo", "nowhere.minigo");
  const std::string run =
      "run --steps=4 --num_readouts=1 --batch_size=4 --steps_per_model=4 --model_spacing=0 "
      "--train_ratio=0.5 --parallel_games=1 --precision=fp32 --threads=1";
  const auto first_choices = [](const std::string& model) {
    return test::Kifumill(
               {"gtp", "--model", model, "--num_readouts=1", "--precision=fp32", "--seed=1"},
               "boardsize 9\nplay b C4\ngenmove w\ngenmove b\ngenmove w\ngenmove b\n")
        .out;
  };
  const std::string without_komi = test::SourceFile("pretrained/9x9.minigo");
  for (const std::string& model : {std::string("built-in"), without_komi}) {
    remove_all(run_.base());
    Do(run + " " + kStrong, {"--from_model", model});
    EXPECT_EQ(Stored()["input_features"], "tactics_komi");
    ASSERT_GT(Models().size(), 1);
    EXPECT_EQ(first_choices(Models().front()), first_choices(model));
  }
  EXPECT_THAT(Do(run + " --from_model=built-in").err, HasSubstr("--from_model is passed over"));
}

TEST_F(AnyBoardTest, EveryCommandTakesTheBuiltInModelByName) {
  const Path copy = dir_ / "copy.minigo";
  EXPECT_EQ(test::Kifumill({"freeze", "--convert=built-in", "--output", copy}).status, 0);
  Do("selfplay --model=built-in --wait_for_model --num_games=1 --num_readouts=2 --holdout_pct=0 "
     "--precision=fp32 --threads=1");
  const size_t examples = ExamplesIn(run_.selfplay()).size();
  EXPECT_GT(examples, 0);
  EXPECT_EQ(Do("validate --model=built-in", {run_.selfplay()}).json()["examples"], examples);
  EXPECT_EQ(Do("predict --model=built-in", {run_.selfplay()}).out,
            Do("predict", {"--model", copy, run_.selfplay()}).out);
}

}  // namespace
}  // namespace kifumill::cli
