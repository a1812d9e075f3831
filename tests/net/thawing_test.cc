#include "net/thawing.h"

#include "core/freeze.h"
#include "tests/net/outputs.h"
#include "tests/support/tiny_network.h"

namespace kifumill::net {
namespace {

Outputs OutputsOf(const Model& model, int board_size) {
  return OutputsInRandomGame(
      *CompiledModel(model, {Precision::kFp32}).OnBoard(board_size)->NewEvaluator(), 4);
}

Model Refrozen(const Model& model, int board_size, game::FeatureSet wanted) {
  Network network = Thaw(model, ThawedArchitecture(model, board_size, wanted), 1);
  return ParseModel(SerializeModel(network));
}

// As earlier releases wrote it: the graph of the network's own layers, which states nothing.
Model OlderModel(const Architecture& architecture) {
  Network network = RandomNetwork(architecture);
  return ParseModel(SerializeModel(Model{.input = architecture.input,
                                         .layout = architecture.layout,
                                         .graph = core::Freeze(network.TraceInference())}));
}

TEST(Thawing, GivesTheSameFunctionBack) {
  using enum game::FeatureSet;
  using enum game::Layout;
  for (Architecture architecture : std::vector<Architecture>{
           {{5, kAgz}, kNhwc, 2, 7, 5},
           {{6, kMlperf07}, kNchw, 0, 3, 3, 0, false, false, /*value_for_mover=*/true},
           {{5, kAgz}, kNchw, 2, 6, 6, /*se_width=*/3, /*se_bias=*/true, /*swish=*/true},
           {{7, kTactics}, kNhwc, 4, 8, 8, /*se_width=*/4, false, false, true, /*pooling=*/true},
           {{7, kTactics}, kNhwc, 3, 8, 5, 0, false, false, false, /*pooling=*/true},
           {.input = {5},
            .trunk_layers = 1,
            .conv_width = 3,
            .fc_width = 4,
            .pattern_embedding = true},
           {.input = {5, kTactics},
            .layout = kNchw,
            .trunk_layers = 0,
            .conv_width = 5,
            .fc_width = 4,
            .swish = true,
            .pattern_embedding = true},
           {.input = {7, kTacticsKomi},
            .trunk_layers = 2,
            .conv_width = 8,
            .fc_width = 4,
            .value_for_mover = true,
            .pooling = true,
            .pattern_embedding = true,
            .batch_norm = false},
           {{7, kTacticsKomi}, kNhwc, 2, 8, 5, 0, false, false, false, /*pooling=*/true},
           {{7, kTacticsKomi},
            kNhwc,
            2,
            8,
            8,
            0,
            false,
            false,
            true,
            true,
            false,
            /*batch_norm=*/false}}) {
    SCOPED_TRACE(Describe(architecture));
    const Model stated = RandomModel(architecture);
    const Model older = OlderModel(architecture);
    ASSERT_EQ(stated.network.value().architecture, architecture);
    ASSERT_FALSE(older.network);
    const auto [size, features, other_game] = architecture.input;
    const int other = architecture.fits_every_board() ? 11 : size;
    const Outputs expected = OutputsOf(older, other);
    EXPECT_LT(LargestGap(OutputsOf(stated, other), expected),
              architecture.pattern_embedding ? 1e-6 : 1e-30);
    architecture.batch_norm = false;
    for (const Model& model : {stated, older}) {
      EXPECT_EQ(ThawedArchitecture(model, size, features), architecture);
      EXPECT_EQ(FitsOtherBoards(model), architecture.fits_every_board());
      EXPECT_LT(LargestGap(OutputsOf(Refrozen(model, other, features), other), expected), 1e-4);
    }
  }
}

TEST(Thawing, APoolingModelGainsKomiAndKeepsItsPolicy) {
  const Model model = RandomModel({.input = {7, game::FeatureSet::kTactics},
                                   .trunk_layers = 2,
                                   .conv_width = 8,
                                   .value_for_mover = true,
                                   .pooling = true});
  const Model thawed = Refrozen(model, 13, game::FeatureSet::kTacticsKomi);
  EXPECT_TRUE(thawed.predicts_territory());
  EXPECT_THAT(thawed.boards, testing::ElementsAre(7));
  Outputs before = OutputsOf(model, 13);
  for (std::vector<float>& outputs : before) outputs.pop_back();
  EXPECT_LT(LargestGap(before, OutputsOf(thawed, 13)), 1e-4);
}

TEST(Thawing, MinigosHeadsGiveWayOnAnotherBoard) {
  const Model model = RandomModel({{5, game::FeatureSet::kAgz}, game::Layout::kNhwc, 2, 7, 5});
  const Architecture architecture = ThawedArchitecture(model, 9, game::FeatureSet::kTacticsKomi);
  EXPECT_EQ(Describe(architecture), "9x9, agz, 2 blocks of 7, pooling, no batch norm");
  const auto filter = [&](const Architecture& into) {
    return Thaw(model, into, 1).store().Get("conv2d_4/kernel").value().ToVector();
  };
  EXPECT_EQ(filter(architecture), filter(ThawedArchitecture(model, 5, game::FeatureSet::kAgz)));
}

TEST(Thawing, TheBuiltInModelStatesWhatAGuessFindsAndIsTheSameOnOtherBoards) {
  const Model stated = LoadModel(test::SourceFile("pretrained/all-boards.minigo"));
  // Stored analyses know it by this, so other weights need an upgrade step in CHANGELOG.md.
  EXPECT_EQ(stated.fingerprint, 0x6630654303997f94);
  Model bare = stated;
  bare.network.reset();
  const FrozenNetwork guess = FrozenNetworkOf(bare);
  EXPECT_EQ(stated.network.value().architecture, guess.architecture);
  for (const auto& [name, weight] : guess.weights) {
    EXPECT_TRUE(stated.network->weights.at(name).ToVector() == weight.ToVector()) << name;
  }
  for (const int size : {5, 18}) EXPECT_EQ(OutputsOf(stated, size), OutputsOf(bare, size));
}

TEST(Thawing, NamesWhatItCannotTake) {
  Model model = OlderModel(test::TinyArchitecture());
  model.obstacle = "it has an op Erf";
  EXPECT_ERROR(ThawedArchitecture(model, 5, game::FeatureSet::kAgz),
               "no network of ours: it has an op Erf");
}

}  // namespace
}  // namespace kifumill::net
