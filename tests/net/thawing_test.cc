#include "net/thawing.h"

#include "net/other_board.h"
#include "tests/net/outputs.h"
#include "tests/support/tiny_network.h"

namespace kifumill::net {
namespace {

Outputs OutputsOf(const Model& model, int board_size) {
  return OutputsInRandomGame(
      *CompiledModel(model, {Precision::kFp32}).OnBoard(board_size)->NewEvaluator(), 4);
}

Model Refrozen(const Model& model, int board_size, go::FeatureSet wanted) {
  Network network = Thaw(model, ThawedArchitecture(model, board_size, wanted), 1);
  return ParseModel(SerializeModel(network));
}

TEST(Thawing, GivesTheSameFunctionBack) {
  using enum go::FeatureSet;
  using enum go::Layout;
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
    const Model model = RandomModel(architecture);
    const auto [size, features] = model.input;
    architecture.batch_norm = false;
    EXPECT_EQ(ThawedArchitecture(model, size, features), architecture) << Describe(architecture);
    EXPECT_EQ(FitsOtherBoards(model), architecture.fits_every_board()) << Describe(architecture);
    const int other = architecture.fits_every_board() ? 11 : size;
    EXPECT_LT(
        LargestGap(OutputsOf(Refrozen(model, other, features), other), OutputsOf(model, other)),
        1e-4)
        << Describe(architecture);
  }
}

TEST(Thawing, APoolingModelGainsKomiAndKeepsItsPolicy) {
  const Model model = RandomModel({.input = {7, go::FeatureSet::kTactics},
                                   .trunk_layers = 2,
                                   .conv_width = 8,
                                   .value_for_mover = true,
                                   .pooling = true});
  const Model thawed = Refrozen(model, 13, go::FeatureSet::kTacticsKomi);
  EXPECT_TRUE(thawed.predicts_territory());
  EXPECT_THAT(thawed.boards, testing::ElementsAre(7));
  Outputs before = OutputsOf(model, 13);
  for (std::vector<float>& outputs : before) outputs.pop_back();
  EXPECT_LT(LargestGap(before, OutputsOf(thawed, 13)), 1e-4);
}

TEST(Thawing, MinigosHeadsGiveWayOnAnotherBoard) {
  const Model model = RandomModel({{5, go::FeatureSet::kAgz}, go::Layout::kNhwc, 2, 7, 5});
  const Architecture architecture = ThawedArchitecture(model, 9, go::FeatureSet::kTacticsKomi);
  EXPECT_EQ(Describe(architecture), "9x9, agz, 2 blocks of 7, pooling, no batch norm");
  const auto filter = [&](const Architecture& into) {
    return Thaw(model, into, 1).store().Get("conv2d_4/kernel").value().ToVector();
  };
  EXPECT_EQ(filter(architecture), filter(ThawedArchitecture(model, 5, go::FeatureSet::kAgz)));
}

TEST(Thawing, NamesWhatItCannotTake) {
  Model model = RandomModel(test::TinyArchitecture());
  model.obstacle = "it has an op Erf";
  EXPECT_ERROR(ThawedArchitecture(model, 5, go::FeatureSet::kAgz),
               "no network of ours: it has an op Erf");
}

}  // namespace
}  // namespace kifumill::net
