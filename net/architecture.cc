#include "net/architecture.h"

#include <cmath>

#include "net/network.h"

namespace kifumill::net {
namespace {

constexpr int32_t kCheckpointVersion = 1;
constexpr const char* kVersionName = "kifumill/version";
constexpr const char* kNchwName = "kifumill/nchw";
constexpr const char* kSwishName = "kifumill/swish";
constexpr const char* kValueForMoverName = "kifumill/value_for_mover";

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

Architecture FromShapes(const ShapeReader& shapes, Architecture architecture) {
  const int planes = shapes.Size("conv2d", 0, 2);
  const auto features = go::FeatureSetWithPlanes(planes);
  if (!features) Fail("no known feature set has its {} planes", planes);
  architecture.input.features = *features;
  architecture.conv_width = shapes.Size("conv2d", 0, 3);
  // Besides the blocks' two each, the stem and each head have a convolution.
  architecture.trunk_layers = std::max(shapes.Count("conv2d") - 3, 0) / 2;

  // The heads have the last three dense layers; any before them squeeze and excite.
  const int policy = std::max(shapes.Count("dense") - 3, 0);
  architecture.input.board_size = static_cast<int>(std::sqrt(shapes.Size("dense", policy, 1)));
  go::Geometry::Of(architecture.input.board_size);
  architecture.fc_width = shapes.Size("dense", policy + 1, 1);
  architecture.se_width = policy > 0 ? shapes.Size("dense", 0, 1) : 0;
  architecture.se_bias = policy > 0 && shapes.Size("dense", 1, 1) > architecture.conv_width;
  return architecture;
}

// Building a network allocates its weights, so a few shapes must not promise more than is stored.
void CheckSize(const Architecture& architecture, size_t stored_bytes) {
  if (architecture.conv_width < 1 || architecture.fc_width < 1 || architecture.se_width < 0) {
    Fail("it is not Minigo's network: a layer has no width");
  }
  const double width = architecture.conv_width;
  const double block = 18 * width * width + 2 * width * architecture.se_width;
  const double weights = 9 * width * go::NumPlanes(architecture.input.features) +
                         block * architecture.trunk_layers +
                         1.0 * architecture.input.points() * architecture.fc_width;
  if (weights * sizeof(float) > static_cast<double>(stored_bytes)) {
    Fail("the data is cut short: {} bytes cannot hold its network ({})", stored_bytes,
         Describe(architecture));
  }
}

}  // namespace

std::string Describe(const Architecture& architecture) {
  return fmt::format("{0}x{0}, {1}, {2} blocks of {3}{4}{5}", architecture.input.board_size,
                     Name(architecture.input.features), architecture.trunk_layers,
                     architecture.conv_width,
                     architecture.se_width > 0 ? ", squeeze-and-excitation" : "",
                     architecture.swish ? ", swish" : "");
}

std::vector<core::Variable> ArchitectureVariables(const Architecture& architecture) {
  const auto setting = [](const char* name, int32_t value) {
    return core::Variable(name, core::Tensor::Scalar(value));
  };
  return {setting(kVersionName, kCheckpointVersion),
          setting(kNchwName, architecture.layout == go::Layout::kNchw),
          setting(kSwishName, architecture.swish),
          setting(kValueForMoverName, architecture.value_for_mover)};
}

Architecture InferArchitecture(const core::Checkpoint& checkpoint, const Architecture& assumed) {
  return NamingFile(checkpoint.prefix(), [&] {
    Architecture architecture = FromShapes(ShapeReader(checkpoint), assumed);
    CheckSize(architecture, checkpoint.data_bytes());
    architecture.value_for_mover = false;
    if (!checkpoint.entries().contains(kVersionName)) return architecture;

    const auto setting = [&](const char* name) { return checkpoint.Read(name).scalar<int32_t>(); };
    if (setting(kVersionName) > kCheckpointVersion) {
      Fail("its version {} is newer than this release's {}", setting(kVersionName),
           kCheckpointVersion);
    }
    architecture.layout = setting(kNchwName) ? go::Layout::kNchw : go::Layout::kNhwc;
    architecture.swish = setting(kSwishName);
    architecture.value_for_mover = setting(kValueForMoverName);
    return architecture;
  });
}

}  // namespace kifumill::net
