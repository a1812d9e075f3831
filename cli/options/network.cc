#include "cli/options/network.h"

#include "cli/built_in.h"
#include "net/network.h"
#include "net/thawing.h"
#include "store/models.h"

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
          {"batch_norm", text(architecture.batch_norm)},
          {"trunk_layers", text(architecture.trunk_layers)},
          {"conv_width", text(architecture.conv_width)},
          {"fc_width", text(architecture.fc_width)},
          {"use_se", text(architecture.se_width > 0)},
          {"use_se_bias", text(architecture.se_bias)},
          {"use_swish", text(architecture.swish)},
          {"value_head", architecture.value_for_mover ? "mover" : "black"}};
}

void PutArchitecture(const Invocation& invocation, const net::Architecture& actual,
                     const char* source, bool keeps_depth) {
  const store::Settings asked = SettingsOf(ArchitectureFromFlags());
  for (const auto& [name, value] : SettingsOf(actual)) {
    if (name == "trunk_layers" && keeps_depth) continue;
    if (invocation.Has(name) && asked.at(name) != value) {
      throw UsageError(fmt::format("--{} does not fit the {}'s network ({}): it is {}, not {}",
                                   name, source, Describe(actual), value, asked.at(name)));
    }
    PutFlag(name, value);
  }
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
          .pattern_embedding = FLAGS_pattern_embedding,
          .batch_norm = FLAGS_batch_norm};
}

void CheckArchitecture(const net::Architecture& architecture) {
  if (IsForAnyGame(architecture.input.features) && !architecture.pooling) {
    throw UsageError(
        "--input_features=tactics_komi needs --network=pooling, which fits every board");
  }
}

Path CheckpointAt(const Path& path) {
  if (const auto prefix = core::FindCheckpoint(path)) return *prefix;
  throw Error(path, "there is no checkpoint here: no such .index file, or folder with one");
}

void AdoptArchitecture(const Invocation& invocation, const net::Architecture& actual) {
  const auto first_depth = invocation.stored.find("trunk_layers");
  const bool began_so =
      first_depth != invocation.stored.end() && first_depth->second == FlagValue("trunk_layers");
  const bool has_grown = actual.pooling && actual.trunk_layers > FLAGS_trunk_layers &&
                         (began_so || actual.trunk_layers <= FLAGS_grow_to);
  PutArchitecture(invocation, actual, "checkpoint", has_grown);
}

std::shared_ptr<const net::Model> FirstModelFromFlags() {
  Path file = FLAGS_from_model;
  for (const Path& folder : {store::RunDirectory(file).models(), file}) {
    if (!is_directory(folder)) continue;
    if (const std::vector<Path> models = store::ListModels(folder); !models.empty())
      file = models.back();
  }
  return std::make_shared<const net::Model>(LoadModelOrBuiltIn(file));
}

std::optional<net::Architecture> FirstArchitectureFromFlags(const Invocation& invocation) {
  if (invocation.Has("checkpoint") && !FLAGS_checkpoint.empty()) {
    const core::Checkpoint checkpoint(CheckpointAt(FLAGS_checkpoint));
    return net::Network(checkpoint, ArchitectureFromFlags()).architecture();
  }
  if (FLAGS_from_model.empty()) return std::nullopt;
  const std::shared_ptr<const net::Model> model = FirstModelFromFlags();
  return NamingFile(FLAGS_from_model, [&] {
    return ThawedArchitecture(*model, model->input.board_size, model->input.features);
  });
}

net::Architecture AdoptModel(const Invocation& invocation, const net::Model& model,
                             go::InputFormat wanted) {
  const net::Architecture architecture = NamingFile(FLAGS_from_model, [&] {
    return ThawedArchitecture(model, wanted.board_size, wanted.features);
  });
  PutArchitecture(invocation, architecture, "model", /*keeps_depth=*/false);
  return architecture;
}

}  // namespace kifumill::cli
