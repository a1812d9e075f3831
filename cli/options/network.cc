#include "cli/options/network.h"

namespace kifumill::cli {
namespace {

// The inverse of ArchitectureFromFlags.
store::Settings SettingsOf(const net::Architecture& architecture) {
  const auto text = [](auto value) { return fmt::format("{}", value); };
  return {{"board_size", text(architecture.input.board_size)},
          {"input_features", text(Name(architecture.input.features))},
          {"input_layout", text(Name(architecture.layout))},
          {"network", architecture.pooling ? "pooling" : "minigo"},
          {"pattern_embedding", text(architecture.pattern_embedding)},
          {"trunk_layers", text(architecture.trunk_layers)},
          {"conv_width", text(architecture.conv_width)},
          {"fc_width", text(architecture.fc_width)},
          {"use_se", text(architecture.se_width > 0)},
          {"use_se_bias", text(architecture.se_bias)},
          {"use_swish", text(architecture.swish)},
          {"value_head", architecture.value_for_mover ? "mover" : "black"}};
}

}  // namespace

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

void AdoptArchitecture(const Invocation& invocation, const net::Architecture& actual) {
  const store::Settings asked = SettingsOf(ArchitectureFromFlags());
  const auto first_depth = invocation.stored.find("trunk_layers");
  const bool began_so =
      first_depth != invocation.stored.end() && first_depth->second == asked.at("trunk_layers");
  const bool has_grown = actual.pooling && actual.trunk_layers > FLAGS_trunk_layers &&
                         (began_so || actual.trunk_layers <= FLAGS_grow_to);
  for (const auto& [name, value] : SettingsOf(actual)) {
    if (name == "trunk_layers" && has_grown) continue;
    if (invocation.Has(name) && asked.at(name) != value) {
      throw UsageError(
          fmt::format("--{} does not fit the checkpoint's network ({}): it is {}, not {}", name,
                      Describe(actual), value, asked.at(name)));
    }
    PutFlag(name, value);
  }
}

}  // namespace kifumill::cli
