#include "net/architecture.h"

#include <cmath>

#include "net/layer_maker.h"
#include "net/patterns.h"

namespace kifumill::net {
namespace {

// Version 2 added pooling and the pattern table. A network with neither is still saved as 1.
constexpr int32_t kCheckpointVersion = 2;
constexpr const char* kVersionName = "kifumill/version";
constexpr const char* kNchwName = "kifumill/nchw";
constexpr const char* kSwishName = "kifumill/swish";
constexpr const char* kValueForMoverName = "kifumill/value_for_mover";
// Only the pooling network has this, since none of its shapes depends on the board.
constexpr const char* kBoardSizeName = "kifumill/board_size";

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

Architecture FromShapes(const core::Checkpoint& checkpoint, Architecture architecture) {
  const ShapeReader shapes(checkpoint);
  const int planes = shapes.Size("conv2d", 0, 2);
  const auto features = go::FeatureSetWithPlanes(planes);
  if (!features) Fail("no known feature set has its {} planes", planes);
  architecture.input.features = *features;
  architecture.conv_width = shapes.Size("conv2d", 0, 3);
  architecture.pattern_embedding = checkpoint.entries().contains(kPatternTableName);
  architecture.pooling = checkpoint.entries().contains(kBoardSizeName);

  int trunk_convolutions = shapes.Count("conv2d");
  int trunk_dense_layers = shapes.Count("dense");
  if (architecture.pooling) {
    architecture.input.board_size = checkpoint.Read(kBoardSizeName).scalar<int32_t>();
    architecture.fc_width = shapes.Size("heads/dense", 0, 1);
  } else {
    // Minigo's heads have the last two convolutions and the last three dense layers.
    trunk_convolutions -= 2;
    trunk_dense_layers = std::max(trunk_dense_layers - 3, 0);
    architecture.input.board_size =
        static_cast<int>(std::sqrt(shapes.Size("dense", trunk_dense_layers, 1)));
    architecture.fc_width = shapes.Size("dense", trunk_dense_layers + 1, 1);
  }
  go::Geometry::Of(architecture.input.board_size);
  architecture.trunk_layers = std::max(trunk_convolutions - 1, 0) / 2;
  const bool squeezes = trunk_dense_layers > 0;
  architecture.se_width = squeezes ? shapes.Size("dense", 0, 1) : 0;
  architecture.se_bias = squeezes && shapes.Size("dense", 1, 1) > architecture.conv_width;
  return architecture;
}

// Building a network allocates its weights, so a few shapes must not promise more than is stored.
void CheckSize(const Architecture& architecture, size_t stored_bytes) {
  if (architecture.conv_width < 1 || architecture.fc_width < 1 || architecture.se_width < 0) {
    Fail("it is not Minigo's network: a layer has no width");
  }
  const double width = architecture.conv_width;
  const double block = 18 * width * width + 2 * width * architecture.se_width;
  const int64_t stem_rows =
      architecture.pattern_embedding ? kNumPatterns : 9 * NumPlanes(architecture.input.features);
  const double head_rows = architecture.pooling ? width : architecture.input.points();
  const double weights =
      stem_rows * width + block * architecture.trunk_layers + head_rows * architecture.fc_width;
  if (weights * sizeof(float) > static_cast<double>(stored_bytes)) {
    Fail("the data is cut short: {} bytes cannot hold its network ({})", stored_bytes,
         Describe(architecture));
  }
}

}  // namespace

std::string Describe(const Architecture& architecture) {
  return fmt::format("{0}x{0}, {1}, {2} blocks of {3}{4}{5}{6}{7}", architecture.input.board_size,
                     Name(architecture.input.features), architecture.trunk_layers,
                     architecture.conv_width, architecture.pooling ? ", pooling" : "",
                     architecture.pattern_embedding ? ", pattern embedding" : "",
                     architecture.se_width > 0 ? ", squeeze-and-excitation" : "",
                     architecture.swish ? ", swish" : "");
}

std::vector<core::Variable> ArchitectureVariables(const Architecture& architecture) {
  const auto setting = [](const char* name, int32_t value) {
    return core::Variable(name, core::Tensor::Scalar(value));
  };
  const bool is_minigo = !architecture.pooling && !architecture.pattern_embedding;
  std::vector settings = {setting(kVersionName, is_minigo ? 1 : kCheckpointVersion),
                          setting(kNchwName, architecture.layout == go::Layout::kNchw),
                          setting(kSwishName, architecture.swish),
                          setting(kValueForMoverName, architecture.value_for_mover)};
  if (architecture.pooling) {
    settings.push_back(setting(kBoardSizeName, architecture.input.board_size));
  }
  return settings;
}

Architecture InferArchitecture(const core::Checkpoint& checkpoint, const Architecture& assumed) {
  return NamingFile(checkpoint.prefix(), [&] {
    const auto setting = [&](const char* name) { return checkpoint.Read(name).scalar<int32_t>(); };
    const bool is_ours = checkpoint.entries().contains(kVersionName);
    if (is_ours && setting(kVersionName) > kCheckpointVersion) {
      Fail("its version {} is newer than this release's {}", setting(kVersionName),
           kCheckpointVersion);
    }
    Architecture architecture = FromShapes(checkpoint, assumed);
    CheckSize(architecture, checkpoint.data_bytes());
    architecture.value_for_mover = false;
    if (!is_ours) return architecture;

    architecture.layout = setting(kNchwName) ? go::Layout::kNchw : go::Layout::kNhwc;
    architecture.swish = setting(kSwishName);
    architecture.value_for_mover = setting(kValueForMoverName);
    return architecture;
  });
}

}  // namespace kifumill::net
