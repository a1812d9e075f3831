// What a model says of its making.

#include "net/model_file.h"
#include "tests/cli/tiny_run.h"

namespace kifumill::cli {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class ProvenanceTest : public TinyRunTest {
 protected:
  static nlohmann::json Report(const Path& path) {
    return test::Kifumill({"inspect", "--json", path}).json();
  }
  nlohmann::json Newest() const { return Report(Models().back()); }
  static std::vector<std::string> SourcesOf(const Path& path) {
    return Report(path).value("learnt_from", std::vector<std::string>());
  }
  Path WriteGame() const {
    test::Write(dir_ / "game.sgf", "(;SZ[5]KM[7.5]RE[B+R];B[cc];W[bb];B[cb];W[bc];B[bd];W[dd])");
    return dir_ / "game.sgf";
  }
  int64_t SumInHistory(const char* key) const {
    const std::string history = test::Read(run_.history());
    int64_t sum = 0;
    for (const std::string_view line : Split(history, "\n")) {
      sum += nlohmann::json::parse(line).value(key, 0);
    }
    return sum;
  }
};

TEST_F(ProvenanceTest, AModelHasTheCommitTheSettingsAndTheTotalsOfAllSessions) {
  Learn("--board_size=5");
  const int64_t first_games = Newest()["games"];
  Learn("--learning_rate=0.005");
  const nlohmann::json report = Newest();
  EXPECT_THAT(test::Kifumill({"--version"}).out,
              testing::EndsWith(fmt::format("commit: {}\n", report["commit"].get<std::string>())));
  EXPECT_EQ(report["seed"], 1);
  nlohmann::json settings = Stored();
  settings.update({{"rules", "default"}, {"game", "go"}, {"random_start_pct", 0}});
  EXPECT_EQ(report["settings"], settings);
  EXPECT_GT(report["games"], first_games);
  for (const char* key : {"games", "evaluations"}) EXPECT_EQ(report[key], SumInHistory(key));
  EXPECT_GT(report["step"], 0);
  EXPECT_EQ(report["architecture"]["conv_width"], 8);

  Do("freeze", {"--output", dir_ / "again.minigo"});
  EXPECT_TRUE(test::Read(dir_ / "again.minigo") == test::Read(Models().back()));
}

TEST_F(ProvenanceTest, ASeedThatWasDrawnRepeatsTheRun) {
  const std::string line = fmt::format("run {} --board_size=5 --threads=1 --steps=4", kTiny);
  Do(line);
  const uint64_t seed = Newest()["seed"];
  const uint64_t weights = net::LoadModel(Models().back()).fingerprint;
  ASSERT_GT(Newest()["step"], 0);
  remove_all(run_.base());
  Do(fmt::format("{} --seed={}", line, seed));
  EXPECT_EQ(net::LoadModel(Models().back()).fingerprint, weights);
}

TEST_F(ProvenanceTest, ARunThatBeginsWithAModelTakesItsRulesAndNamesIt) {
  Do("bootstrap --board_size=5 --trunk_layers=1 --conv_width=4 --rules=japanese");
  const Path parent = dir_ / "parent.minigo";
  rename(Models().back(), parent);
  remove_all(run_.base());
  Do("bootstrap --rules=default", {"--from_model", parent});
  EXPECT_FALSE(Stored().contains("rules"));
  remove_all(run_.base());
  Do("bootstrap", {"--from_model", parent});
  EXPECT_EQ(Stored()["rules"], "japanese");
  Do("run --num_games=4 --num_readouts=2 --batch_size=4 --threads=1 --seed=1 --holdout_pct=0");
  ASSERT_GT(Models().size(), 1);
  EXPECT_EQ(Newest()["from_model"], "parent");
  EXPECT_THAT(SourcesOf(Models().back()), ElementsAre(StartsWith("model:parent@")));
}

TEST_F(ProvenanceTest, OutsideGamesAreStatedThroughPruningRollbackAndFreezing) {
  const Path other = dir_ / "other";
  Learn("--board_size=5 --seed=2");
  const Path teacher = other / "models" / Models().at(1).filename();
  rename(run_.base(), other);
  Learn("--board_size=5 --keep_checkpoints=100");
  const std::string untaught = Models().back().stem();
  remove(Models().at(1));
  Learn();
  EXPECT_THAT(SourcesOf(Models().back()), IsEmpty());

  Do("import", {WriteGame()});
  const int64_t taught_examples =
      Do("selfplay --num_games=1 --holdout_pct=0 --threads=1", {"--model", teacher})
          .json()["examples"];
  Learn();
  const auto both = ElementsAre("games:000001-kifumill", "import");
  EXPECT_THAT(SourcesOf(Models().back()), both);
  Do("freeze", {"--output", dir_ / "frozen.onnx"});
  EXPECT_THAT(SourcesOf(dir_ / "frozen.onnx"), both);

  // The teacher's games bear a later number than the rollback's, and are to be learnt again.
  const auto examples_after_rollback = [&] {
    Do("rollback --to=" + untaught.substr(0, 6));
    const std::string history = test::Read(run_.history());
    return nlohmann::json::parse(Split(history, "\n").back())["examples"].get<int64_t>();
  };
  const int64_t examples = Newest()["examples"];
  EXPECT_LE(examples_after_rollback(), examples - taught_examples - 6);
  EXPECT_THAT(SourcesOf(Models().back()), IsEmpty());

  test::Write(run_.matches() / "ballast", std::string(2 << 20, ' '));
  Do("gather --max_disk_mb=1 --window=1 --prune_unlearnt");
  ASSERT_THAT(ExamplesIn(run_.selfplay() / store::kImportedModel), IsEmpty());
  Learn();
  EXPECT_THAT(SourcesOf(Models().back()), both);
}

TEST_F(ProvenanceTest, FirstWeightsPassOnWhatTheyLearntFrom) {
  const std::string records = dir_ / "records";
  const std::string fitted = dir_ / "fitted/net";
  test::Kifumill({"import", "--recipe=strong", "--output_dir", records, WriteGame()});
  for (const Words& start : {Words{"--conv_width=8"}, Words{"--checkpoint", fitted}}) {
    Words words = {"train", "--recipe=strong", "--steps=1", "--batch_size=4", "--save", fitted,
                   records};
    words.insert(words.end(), start.begin(), start.end());
    ASSERT_EQ(test::Kifumill(words).status, 0);
    EXPECT_THAT(SourcesOf(fitted), ElementsAre("files", "import"));
  }

  const std::string briefly =
      "run --num_games=4 --num_readouts=2 --batch_size=4 --threads=1 --seed=1";
  Do(briefly, {"--checkpoint", fitted});
  const std::vector<std::string> sources = SourcesOf(Models().front());
  EXPECT_THAT(sources, ElementsAre(StartsWith("checkpoint:net@"), "files", "import"));
  Do(briefly, {"--checkpoint", fitted});
  ASSERT_GT(Models().size(), 1);
  EXPECT_EQ(SourcesOf(Models().back()), sources);

  const Path parent = dir_ / "parent.minigo";
  rename(Models().back(), parent);
  remove_all(run_.base());
  Do("bootstrap", {"--from_model", parent});
  EXPECT_THAT(SourcesOf(Models().back()),
              ElementsAre(sources[0], "files", "import", StartsWith("model:parent@")));
}

TEST_F(ProvenanceTest, TheBuiltInModelCanBeInspected) {
  const nlohmann::json report = Report("built-in");
  EXPECT_EQ(report["architecture"]["trunk_layers"], 9);
  EXPECT_EQ(report["settings"]["recipe"], "strong");
  EXPECT_EQ(test::Kifumill({"inspect", "--json", "--tensor=conv2d_1/kernel", "built-in"})
                .json()["values"]
                .size(),
            9 * 32 * 32);
}

}  // namespace
}  // namespace kifumill::cli
