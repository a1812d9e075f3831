#include "loop/loop.h"

#include "base/files.h"
#include "preprocessing/record_reader.h"
#include "tests/support/tiny_network.h"

namespace kifumill::loop {
namespace {

class LoopTest : public testing::Test {
 protected:
  static Options TinyLoop(const store::RunDirectory& run) {
    return {
        .trainer = {.learner = {.batch_size = 8, .precision = train::Precision::kFp32, .seed = 1},
                    .architecture = test::TinyArchitecture(),
                    .supply = {.window = {50, 50}, .train_ratio = 0.25},
                    .steps_per_model = 3},
        .selfplay = {.model = run.models(),
                     .inference = {net::Precision::kFp32},
                     .game = {.search = {.readouts = 2, .explore = true}, .holdout_fraction = 0.3},
                     .output = {store::GameFolders::Below(run.selfplay()),
                                store::GameFolders::Below(run.holdout()),
                                store::GameFolders::Below(run.sgf())},
                     .games_per_thread = 2,
                     .seed = 1},
        .gather = {.run = run, .seed = 1},
        .rating = {.games = 2, .share = 0, .bot = {.readouts = 2}}};
  }
  static std::vector<store::HistoryEntry> Generations(const Options& options, size_t count) {
    std::vector<store::HistoryEntry> entries;
    std::stop_source enough;
    store::RunOwner owner(options.gather.run);
    Loop(options, owner)
        .Run(
            [&](const store::HistoryEntry& entry) {
              entries.push_back(entry);
              if (entries.size() == count) enough.request_stop();
            },
            enough.get_token());
    return entries;
  }

  Path ModelFile(const std::string& name) const { return run_.models() / (name + ".minigo"); }
  // Always passes, and thinks itself lost, or else it would play on.
  static net::Network Loser() {
    net::Architecture architecture = test::TinyArchitecture();
    architecture.value_for_mover = true;
    net::Network network = test::PassingNetwork(architecture);
    test::SetVariable(network, "dense_2/bias", {-1});
    test::SetVariable(network, "dense_2/kernel", {0});
    return network;
  }
  void WriteLoser(const std::string& name) const {
    net::Network network = Loser();
    net::ExportModel(network, ModelFile(name));
  }
  // The candidate is published and recorded, unless the gate turns it down.
  store::HistoryEntry Judged(net::Network network, RatingOptions rating, int64_t work = 0) {
    rating.bot.readouts = 1;
    rating.komi = komi_;
    rating.inference.precision = net::Precision::kFp32;
    step_ += step_ / 3;
    train::Candidate candidate = {{.model = store::TrainedModelName(step_), .step = step_},
                                  SerializeModel(network)};
    candidate.model =
        std::make_shared<net::CompiledModel>(net::ParseModel(candidate.file), rating.inference);
    Rater(run_, rating).Judge(candidate, work, {});
    if (candidate.entry.published) test::Write(ModelFile(candidate.entry.model), candidate.file);
    store::RunOwner(run_).AppendToHistory(candidate.entry);
    return candidate.entry;
  }
  static std::vector<std::string> OpponentsOf(const store::HistoryEntry& entry) {
    std::vector<std::string> names(entry.matches.size());
    std::ranges::transform(entry.matches, names.begin(), &store::RatingMatch::opponent);
    return names;
  }
  // Takes the centre, and then passes.
  static net::Network Winner() {
    net::Network network = Loser();
    std::vector<float> bias(26);
    bias[12] = 60;
    bias[25] = 30;
    test::SetVariable(network, "dense/bias", bias);
    return network;
  }

  test::TempDir dir_;
  store::RunDirectory run_{dir_ / "run"};
  Options options_ = TinyLoop(run_);
  int64_t step_ = 8;
  float komi_ = 30;  // White always wins, so every match is even.
};

TEST_F(LoopTest, ASeedFixesTheModelsAndANewLoopCarriesOn) {
  const auto entries = Generations(options_, 2);
  EXPECT_GT(entries[1].games.value(), 0);
  EXPECT_GT(entries[1].holdout.value().examples, 0);
  Generations(TinyLoop(store::RunDirectory(dir_ / "twin")), 2);
  EXPECT_TRUE(test::Read(dir_ / "twin/models/000002-kifumill.minigo") ==
              test::Read(ModelFile("000002-kifumill")));

  const store::HistoryEntry next = Generations(options_, 1)[0];
  EXPECT_EQ(next.model, "000003-kifumill");
  EXPECT_GE(next.step, entries[1].step + 3);
  EXPECT_LE(next.step * 8, next.examples * 0.25);
}

TEST(ThreadsToTrain, FollowsEachSidesShareOfTheWork) {
  EXPECT_EQ(ThreadsToTrain(16, 1, 3), 4);
  EXPECT_EQ(ThreadsToTrain(16, 0, 3), 1);
  EXPECT_EQ(ThreadsToTrain(16, 0, 0), 1);
  EXPECT_EQ(ThreadsToTrain(16, 1, 0), 16);
  EXPECT_EQ(ThreadsToTrain(2, 1, 0), 2);
  EXPECT_EQ(ThreadsToTrain(1, 1, 1), 1);
}

TEST_F(LoopTest, GamesPlayedDuringTrainingAreGatheredAndCounted) {
  options_.selfplay.threads = options_.trainer.learner.threads = 3;
  options_.selfplay.game.holdout_fraction = 0;
  const auto entries = Generations(options_, 4);
  const auto count = [](const Path& folder) {
    size_t examples = 0;
    for (const Path& file : FindFiles(folder, preprocessing::IsRecordFileName)) {
      examples += preprocessing::ReadExamples(file).size();
    }
    return examples;
  };
  EXPECT_EQ(count(run_.chunks()), count(run_.selfplay()));
  EXPECT_GT(entries[0].evaluations.value(), 0);
  EXPECT_LE(entries[3].step * 8, entries[3].examples * 0.25);
}

TEST_F(LoopTest, ModelsComeFurtherApartAsTheRunAges) {
  options_.trainer.model_spacing = 1;
  const auto entries = Generations(options_, 3);
  EXPECT_GE(entries[1].step, 2 * entries[0].step);
  EXPECT_GE(entries[2].step, 2 * entries[1].step);
}

TEST_F(LoopTest, RatingsWaitForTheirShare) {
  WriteLoser("000000-a");
  // Ten games of 25 moves cost 1,000 evaluations.
  EXPECT_EQ(Judged(Loser(), {40, 0.1}, 9999).elo, std::nullopt);
  const store::HistoryEntry first = Judged(Loser(), {40, 0.1}, 10'000);
  EXPECT_THAT(OpponentsOf(first), testing::ElementsAre("000000-a"));
  EXPECT_NEAR(first.elo.value(), 0, 1);
  const store::HistoryEntry second = Judged(Winner(), {40, 0.1}, 60'000);
  EXPECT_THAT(OpponentsOf(second), testing::ElementsAre(first.model));
  EXPECT_EQ(second.elo, FitRatings(store::PastModels(ReadHistory(run_))).back().estimate.elo);
}

TEST_F(LoopTest, RatingsReachBackButToNoModelOfUnderHalfTheSteps) {
  WriteLoser("000000-a");
  std::vector<store::HistoryEntry> rated;
  while (rated.size() < 6) rated.push_back(Judged(Loser(), {4, 1}, 500));
  // All are level, and each has a third more steps than the one before.
  EXPECT_THAT(OpponentsOf(rated[5]), testing::ElementsAre(rated[4].model, rated[3].model));
}

TEST_F(LoopTest, ADamagedOldModelDoesNotStopRating) {
  test::Write(ModelFile("000000-a"), "junk");
  WriteLoser("000001-b");
  EXPECT_THAT(OpponentsOf(Judged(Winner(), {2, 1}, 500)), testing::ElementsAre("000001-b"));
}

TEST_F(LoopTest, AModelThatStandsInForADamagedOneBringsItsOwnRating) {
  for (const char* name : {"000001-b", "000002-c", "000003-d"}) WriteLoser(name);
  store::RunOwner(run_).AppendToHistory({.model = "000001-b", .elo = 500});
  store::RunOwner(run_).AppendToHistory({.model = "000002-c", .elo = 900});
  test::Write(ModelFile("000002-c"), "junk");
  const store::HistoryEntry rated = Judged(Loser(), {2, 1}, 500);
  EXPECT_NEAR(rated.elo.value(), 500, 1);
  // The newest model has no rating, and a gate must not end the curve there.
  WriteLoser("000099-e");
  EXPECT_NEAR(Judged(Loser(), {.games = 2, .gate = 0.55}).elo.value(), 500, 1);
  remove(ModelFile(rated.model));
  remove(ModelFile("000001-b"));
  EXPECT_EQ(Judged(Winner(), {2, 1}, 500).elo, std::nullopt);
}

TEST_F(LoopTest, AnUndoneModelIsAnOpponentOnlyIfTheOneBeforeIsPruned) {
  for (const char* name : {"000001-b", "000002-c"}) WriteLoser(name);
  const auto roll_back = [&](const std::string& copy) {
    store::RunOwner(run_).AppendToHistory({.model = copy, .copy_of = "000001-b"});
  };
  store::RunOwner(run_).AppendToHistory({.model = "000001-b", .elo = 500});
  store::RunOwner(run_).AppendToHistory({.model = "000002-c", .elo = 450});
  roll_back("000003-copy");
  const store::HistoryEntry rated = Judged(Loser(), {4, 1}, 500);
  EXPECT_THAT(OpponentsOf(rated), testing::ElementsAre("000001-b"));

  roll_back("000099-copy");
  remove(ModelFile("000001-b"));
  EXPECT_THAT(OpponentsOf(Judged(Loser(), {2, 1}, 500)), testing::ElementsAre(rated.model));
}

TEST_F(LoopTest, StopsAndSaysWhyIfNoGameReachesTheTrainer) {
  options_.gather.form = store::RecordForm{.shape = {7, 17}};
  EXPECT_ERROR(Generations(options_, 1), "it is 5x5 with 17 planes, but the run is 7x7");
}

TEST_F(LoopTest, TheGateLetsOnlyBetterModelsThrough) {
  komi_ = 0.5;
  WriteLoser("000000-a");
  const store::HistoryEntry level = Judged(Loser(), {.games = 20, .gate = 0.55});
  EXPECT_FALSE(level.published);
  EXPECT_THAT(Describe(level), testing::EndsWith("; 50.0% at the gate; not published"));
  EXPECT_THAT(HistoryLine(level, 0), testing::HasSubstr(R"("gate_score":0.5)"));
  EXPECT_TRUE(Judged(Winner(), {.games = 20, .gate = 0.55}).published);
}

TEST_F(LoopTest, TrainingGoesOnBehindAClosedGate) {
  options_.rating.komi = komi_;
  options_.rating.gate = 0.55;
  const auto entries = Generations(options_, 2);
  EXPECT_FALSE(entries[1].published);
  EXPECT_GT(entries[1].step, entries[0].step);
  EXPECT_THAT(store::ListModels(run_.models()), testing::SizeIs(1));
}

TEST_F(LoopTest, PruningTakesTheOldestAndSparesWhatTheRunNeeds) {
  Generations(options_, 4);
  store::RunOwner(run_).AppendToHistory({.model = "000002-kifumill", .elo = 100});
  {
    gather::Gatherer gatherer(options_.gather);
    const std::vector<Path> before = test::FilesUnder(run_.models());
    gather::DiskBudget{1 << 30, {.keep_examples = 1}}.Keep(gatherer);
    EXPECT_EQ(test::FilesUnder(run_.models()), before);
  }
  options_.max_disk_bytes = 1;
  Generations(options_, 1);
  for (const char* kept : {"000000-bootstrap", "000002-kifumill", "000005-kifumill"}) {
    EXPECT_TRUE(exists(ModelFile(kept))) << kept;
  }
  EXPECT_FALSE(exists(ModelFile("000001-kifumill")));
  EXPECT_FALSE(exists(run_.sgf() / "000001-kifumill"));
  EXPECT_FALSE(exists(run_.chunks() / "000001-kifumill-0.tfrecord.zz"));
  EXPECT_EQ(Generations(options_, 1)[0].model, "000006-kifumill");
}

TEST_F(LoopTest, PruningAlsoTakesModelsWithoutGamesAndFoldersAndEvents) {
  for (int model = 1; model < 40; ++model) {
    const std::string name = store::TrainedModelName(model);
    if (model == 1) Generations(options_, 1);
    test::Write(ModelFile(name), test::Read(ModelFile("000000-bootstrap")));
    create_directories(run_.selfplay() / name);
  }
  test::Write(run_.checkpoints() / "000040-kifumill.index", "Damaged, so the run may go on.");
  const Path old_events = test::FilesUnder(run_.events()).at(0);
  options_.max_disk_bytes = 1;
  Generations(options_, 19);
  // Where pruning is slow a loop prunes less often, but a new loop always does.
  Generations(options_, 1);
  EXPECT_FALSE(exists(ModelFile("000020-kifumill")));
  EXPECT_FALSE(exists(run_.selfplay() / "000020-kifumill"));
  EXPECT_FALSE(exists(run_.sgf() / "000041-kifumill"));
  EXPECT_FALSE(exists(old_events));
  EXPECT_THAT(store::ListModels(run_.models()), testing::SizeIs(testing::Lt(15)));
}

}  // namespace
}  // namespace kifumill::loop
