#include "net/architecture.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "net/first_layer.h"
#include "net/layer_maker.h"

namespace kifumill::net {
namespace {

// Versions 1 and 2 stated only what the weights' shapes cannot tell, and up to version 3 every
// network had batch norm.
constexpr int32_t kCheckpointVersion = 4;

// Calls visit(name, member) for each member that a checkpoint states as it is.
template <typename AnyArchitecture, typename Visitor>
void ForEachMember(AnyArchitecture& architecture, const Visitor& visit) {
  visit("board_size", architecture.input.board_size);
  visit("trunk_layers", architecture.trunk_layers);
  visit("conv_width", architecture.conv_width);
  visit("fc_width", architecture.fc_width);
  visit("se_width", architecture.se_width);
  visit("se_bias", architecture.se_bias);
  visit("swish", architecture.swish);
  visit("value_for_mover", architecture.value_for_mover);
  visit("pooling", architecture.pooling);
  visit("pattern_embedding", architecture.pattern_embedding);
}

int32_t Stated(const core::Checkpoint& checkpoint, const std::string& name) {
  return checkpoint.Read("kifumill/" + name).scalar<int32_t>();
}

go::FeatureSet FeaturesWith(int planes) {
  const auto features = go::FeatureSetWithPlanes(planes);
  if (!features) Fail("no known feature set has its {} planes", planes);
  return *features;
}

class ShapeReader {
 public:
  explicit ShapeReader(const core::Checkpoint& checkpoint) : entries_(checkpoint.entries()) {}

  int Count(std::string_view kind) const {
    int count = 0;
    while (entries_.contains(LayerName(kind, count) + "/kernel")) ++count;
    return count;
  }

  // One dimension of a layer's kernel.
  int Size(std::string_view kind, int index, size_t axis) const {
    const std::string name = LayerName(kind, index) + "/kernel";
    const auto entry = entries_.find(name);
    if (entry == entries_.end() || axis >= entry->second.spec.shape.size()) {
      Fail("it is not Minigo's network: it has no fitting \"{}\"", name);
    }
    return static_cast<int>(entry->second.spec.shape[axis]);
  }

 private:
  const std::map<std::string, core::CheckpointEntry, std::less<>>& entries_;
};

// For checkpoints of Minigo's, and ours before version 3.
Architecture FromShapes(const core::Checkpoint& checkpoint, Architecture architecture) {
  const ShapeReader shapes(checkpoint);
  architecture.input.features = FeaturesWith(shapes.Size("conv2d", 0, 2));
  architecture.conv_width = shapes.Size("conv2d", 0, 3);
  architecture.pattern_embedding =
      std::ranges::any_of(checkpoint.entries() | std::views::keys, IsLookupTable);
  // None of the pooling network's shapes depends on the board, so it alone stated its size.
  architecture.pooling = checkpoint.entries().contains("kifumill/board_size");

  int trunk_convolutions = shapes.Count("conv2d");
  int trunk_dense_layers = shapes.Count("dense");
  if (architecture.pooling) {
    architecture.input.board_size = Stated(checkpoint, "board_size");
    architecture.fc_width = shapes.Size("heads/dense", 0, 1);
  } else {
    // Minigo's heads have the last two convolutions and the last three dense layers.
    trunk_convolutions -= 2;
    trunk_dense_layers = std::max(trunk_dense_layers - 3, 0);
    architecture.input.board_size =
        static_cast<int>(std::sqrt(shapes.Size("dense", trunk_dense_layers, 1)));
    architecture.fc_width = shapes.Size("dense", trunk_dense_layers + 1, 1);
  }
  architecture.trunk_layers = std::max(trunk_convolutions - 1, 0) / 2;
  const bool squeezes = trunk_dense_layers > 0;
  architecture.se_width = squeezes ? shapes.Size("dense", 0, 1) : 0;
  architecture.se_bias = squeezes && shapes.Size("dense", 1, 1) > architecture.conv_width;
  return architecture;
}

// Building a network allocates its weights, so a few shapes must not promise more than is stored.
void CheckSize(const Architecture& architecture, size_t stored_bytes) {
  go::Geometry::Of(architecture.input.board_size);
  if (architecture.trunk_layers < 0 || architecture.conv_width < 1 || architecture.fc_width < 1 ||
      architecture.se_width < 0) {
    Fail("it is not Minigo's network: a layer has no width");
  }
  const double width = architecture.conv_width;
  const double block = 18 * width * width + 2 * width * architecture.se_width;
  const double head_rows = architecture.pooling ? width : architecture.input.points();
  const double weights = static_cast<double>(FirstLayerWeights(architecture)) +
                         block * architecture.trunk_layers + head_rows * architecture.fc_width;
  if (weights * sizeof(float) > static_cast<double>(stored_bytes)) {
    Fail("the data is cut short: {} bytes cannot hold its network ({})", stored_bytes,
         Describe(architecture));
  }
}

}  // namespace

std::string Describe(const Architecture& architecture) {
  return fmt::format(
      "{0}x{0}, {1}, {2} blocks of {3}{4}{5}{6}{7}{8}", architecture.input.board_size,
      Name(architecture.input.features), architecture.trunk_layers, architecture.conv_width,
      architecture.pooling ? ", pooling" : "",
      architecture.pattern_embedding ? ", pattern embedding" : "",
      architecture.se_width > 0 ? ", squeeze-and-excitation" : "",
      architecture.swish ? ", swish" : "", architecture.batch_norm ? "" : ", no batch norm");
}

std::vector<core::Variable> ArchitectureVariables(const Architecture& architecture) {
  std::vector<core::Variable> variables;
  const auto state = [&](const std::string& name, int32_t value) {
    variables.emplace_back("kifumill/" + name, core::Tensor::Scalar(value));
  };
  state("version", kCheckpointVersion);
  state("planes", NumPlanes(architecture.input.features));
  state("nchw", architecture.layout == go::Layout::kNchw);
  state("batch_norm", architecture.batch_norm);
  ForEachMember(architecture, state);
  return variables;
}

Architecture ArchitectureOf(const core::Checkpoint& checkpoint, const Architecture& assumed) {
  return NamingFile(checkpoint.prefix(), [&] {
    if (checkpoint.entries().contains(kGuestStateName)) {
      Fail(
          "its network is PyTorch's, so only 'python -m kifumill.train' or 'python -m "
          "kifumill.run' can go on from it");
    }
    const int version =
        checkpoint.entries().contains("kifumill/version") ? Stated(checkpoint, "version") : 0;
    if (version > kCheckpointVersion) {
      Fail("its version {} is newer than this release's {}", version, kCheckpointVersion);
    }
    Architecture architecture = assumed;
    if (version >= 3) {
      architecture.input.features = FeaturesWith(Stated(checkpoint, "planes"));
      ForEachMember(architecture,
                    [&](const char* name, auto& member) { member = Stated(checkpoint, name); });
    } else {
      architecture = FromShapes(checkpoint, assumed);
      architecture.value_for_mover = version > 0 && Stated(checkpoint, "value_for_mover");
      if (version > 0) architecture.swish = Stated(checkpoint, "swish");
    }
    architecture.batch_norm = version < 4 || Stated(checkpoint, "batch_norm");
    if (version > 0) {
      architecture.layout = Stated(checkpoint, "nchw") ? go::Layout::kNchw : go::Layout::kNhwc;
    }
    CheckSize(architecture, checkpoint.data_bytes());
    return architecture;
  });
}

}  // namespace kifumill::net
