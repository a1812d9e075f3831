#include "cli/network_flags.h"

DEFINE_string(network, "minigo",
              "Minigo's network, or one with global pooling and an ownership head, which learns "
              "sooner.");
DEFINE_bool(pattern_embedding, false,
            "The first layer looks each point's 3x3 pattern up in a table.");
DEFINE_int32(trunk_layers, 9, "Residual blocks.");
DEFINE_int32(conv_width, 32, "Channels of each convolution.");
DEFINE_int32(fc_width, 64, "The width of the value head's hidden layer.");
DEFINE_bool(use_se, false, "Squeeze-and-excitation in each block.");
DEFINE_bool(use_se_bias, false, "Squeeze-and-excitation with a bias.");
DEFINE_bool(use_swish, false, "Swish instead of ReLU.");
DEFINE_string(value_head, "black",
              "Whose value the head learns: Black's, as in Minigo, or the mover's, which it learns "
              "sooner. The model's output is for Black either way.");

namespace kifumill::cli {

Flags AssumedNetworkFlags() { return {InputLayoutFlag(), {"use_swish"}}; }

Flags NetworkFlags() {
  return Join({{BoardSizeFlag(),
                InputFeaturesFlag(),
                {.name = "network", .choices = {"minigo", "pooling"}},
                {"pattern_embedding"},
                {"trunk_layers", 0, 80},
                {"conv_width", 1, 512},
                {"fc_width", 1, 4096},
                {"use_se"},
                {"use_se_bias"},
                {.name = "value_head", .choices = {"black", "mover"}}},
               AssumedNetworkFlags()});
}

net::Architecture ArchitectureFromFlags() {
  return {.input = {FLAGS_board_size, go::ParseFeatureSet(FLAGS_input_features)},
          .layout = go::ParseLayout(FLAGS_input_layout),
          .trunk_layers = FLAGS_trunk_layers,
          .conv_width = FLAGS_conv_width,
          .fc_width = FLAGS_fc_width,
          .se_width = FLAGS_use_se || FLAGS_use_se_bias ? std::max(FLAGS_conv_width / 2, 1) : 0,
          .se_bias = FLAGS_use_se_bias,
          .swish = FLAGS_use_swish,
          .value_for_mover = FLAGS_value_head == "mover",
          .pooling = FLAGS_network == "pooling",
          .pattern_embedding = FLAGS_pattern_embedding};
}

Path CheckpointAt(const Path& path) {
  if (const auto prefix = core::FindCheckpoint(path)) return *prefix;
  throw Error(path, "there is no checkpoint here: no such .index file, or folder with one");
}

void CheckNetworkFlags(const Invocation& invocation, const net::Architecture& actual, int grow_to) {
  const net::Architecture asked = ArchitectureFromFlags();
  const bool grown =
      actual.pooling && actual.trunk_layers > asked.trunk_layers && actual.trunk_layers <= grow_to;
  for (const auto& [flag, agrees] :
       {std::pair("board_size", asked.input.board_size == actual.input.board_size),
        {"input_features", asked.input.features == actual.input.features},
        {"input_layout", asked.layout == actual.layout},
        {"network", asked.pooling == actual.pooling},
        {"pattern_embedding", asked.pattern_embedding == actual.pattern_embedding},
        {"trunk_layers", asked.trunk_layers == actual.trunk_layers || grown},
        {"conv_width", asked.conv_width == actual.conv_width},
        {"fc_width", asked.fc_width == actual.fc_width},
        {"use_se", (asked.se_width > 0) == (actual.se_width > 0)},
        {"use_se_bias", asked.se_bias == actual.se_bias},
        {"use_swish", asked.swish == actual.swish},
        {"value_head", asked.value_for_mover == actual.value_for_mover}}) {
    if (agrees || !invocation.Has(flag)) continue;
    throw UsageError(
        fmt::format("--{} does not fit the checkpoint's network ({})", flag, Describe(actual)));
  }
}

}  // namespace kifumill::cli
