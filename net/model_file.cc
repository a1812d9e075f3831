#include "net/model_file.h"

#include <nlohmann/json.hpp>

#include "base/atomic_file.h"
#include "base/bytes.h"
#include "base/checksum.h"
#include "base/file_kind.h"
#include "base/files.h"
#include "base/text.h"
#include "core/freeze.h"
#include "core/graph_def.h"
#include "core/ops/op.h"
#include "net/backends/plan.h"
#include "net/onnx/import.h"
#include "net/onnx/translation.h"

namespace kifumill::net {
namespace {

constexpr std::string_view kSignature = "<minigo>";
constexpr uint64_t kContainerVersion = 1;
constexpr size_t kHeaderBytes = 32;
// Minigo's container has no checksum, so ours is one more key of the metadata.
constexpr const char* kChecksumKey = "graph_crc32c";
// What a model of any size may compute for one position.
constexpr double kElementAllowance = 1 << 24;
constexpr double kWorkAllowance = 1 << 26;

void CheckWeights(const core::Graph& graph) {
  for (core::Output tensor; tensor.node < std::ssize(graph.nodes()); ++tensor.node) {
    if (graph.constant(tensor) && !IsFinite(*graph.constant(tensor))) {
      Fail("the weights of \"{}\" are not finite", graph.node(tensor).name);
    }
  }
}

core::Graph ImportNetwork(std::string_view bytes) {
  const auto names = [&](const char* node) { return bytes.find(node) != std::string_view::npos; };
  core::Graph graph =
      core::ImportGraphDef(bytes, OutputNames(names(kScoreName) && names(kOwnershipName)));
  if (graph.inputs().size() != 1 || graph.spec(graph.inputs()[0]).shape.size() != 4) {
    Fail("the graph must have one input, of rank 4");
  }
  CheckWeights(graph);
  return graph;
}

void CheckEnds(const Model& model) {
  const auto require = [&](core::Output tensor, const core::TensorSpec& spec) {
    if (model.graph.spec(tensor).IsCompatibleWith(spec)) return;
    Fail("\"{}\" is {}, but a {}x{} board with {} planes needs {}", model.graph.node(tensor).name,
         Format(model.graph.spec(tensor)), model.input.board_size, model.input.board_size,
         Name(model.input.features), Format(spec));
  };
  go::Geometry::Of(model.input.board_size);
  const core::Output input = model.graph.inputs()[0];
  require(input, {model.graph.spec(input).dtype, InputSpec(model.input, model.layout).shape});
  for (size_t i = 0; i < model.graph.outputs().size(); ++i) {
    require(model.graph.outputs()[i], {core::DType::kFloat32, OutputShapes(model.input)[i]});
  }
}

// Multiplications, or additions for pooling.
double WorkOf(const core::Graph& graph, const core::Node& node) {
  const core::Shape& shape = node.outputs[0].shape;
  const auto elements = static_cast<double>(core::NumElements(shape));
  if (node.op() == "AvgPool") {
    return elements * core::NumElements(node.attributes.Get<core::IntList>("ksize"));
  }
  if (node.op() != "MatMul" && node.op().find("Conv2") == std::string_view::npos) return 0;
  const int64_t weights = core::NumElements(graph.spec(node.inputs[1]).shape);
  return elements * weights / std::max<int64_t>(shape.back(), 1);
}

// A few bytes of graph can ask for a loop without end, or a tensor of gigabytes. A real network
// uses each weight once for each point of the board, and the limits are well above that.
void CheckCost(const Model& model, size_t graph_bytes) {
  for (const core::Node& node : model.graph.nodes()) {
    if (node.def->stateful || node.op().find("Backprop") != std::string_view::npos) {
      Fail("node \"{}\" has the op {}, which a frozen model cannot have", node.name, node.op());
    }
  }
  const core::TensorSpec& input = model.graph.spec(model.graph.inputs()[0]);
  const int64_t batch = std::max<int64_t>(input.shape[0], 1);
  const core::Graph graph = core::InferShapes(
      model.graph, {{input.dtype, InputSpec(model.input, model.layout, batch).shape}});
  const double max_elements = kElementAllowance + 2.0 * graph_bytes;
  const double max_work = kWorkAllowance + 200.0 * graph_bytes;
  double elements = 0;
  double work = 0;
  for (const core::Node& node : graph.nodes()) {
    for (const core::TensorSpec& spec : node.outputs) {
      if (!core::IsFullyKnown(spec.shape)) Fail("the shape of \"{}\" is not fixed", node.name);
      elements += core::NumElements(spec.shape);
    }
    work += WorkOf(graph, node);
    if (elements > max_elements || work > max_work) {
      Fail("at node \"{}\", it needs far more {} than a model of its size can", node.name,
           work > max_work ? "arithmetic" : "memory");
    }
  }
}

// With no metadata, the input's shape must tell. Where it fits both layouts, Minigo's default wins.
Model ParseBareGraph(std::string_view bytes) {
  Model model = {.graph = ImportNetwork(bytes), .fingerprint = Fingerprint(bytes)};
  const core::Shape& shape = model.graph.spec(model.graph.inputs()[0]).shape;
  model.layout = shape[1] == shape[2] ? go::Layout::kNhwc : go::Layout::kNchw;
  const int64_t planes = shape[model.layout == go::Layout::kNhwc ? 3 : 1];
  const auto features = go::FeatureSetWithPlanes(static_cast<int>(planes));
  if (!features) Fail("no known feature set has the input's {} planes", planes);
  model.input = {static_cast<int>(shape[2]), *features};
  CheckEnds(model);
  CheckCost(model, bytes.size());
  return model;
}

Model Optimized(Model model) {
  model.graph = core::OptimizeForInference(model.graph);
  CheckWeights(model.graph);
  return model;
}

Model Frozen(Network& network) {
  return Optimized({.input = network.architecture().input,
                    .layout = network.architecture().layout,
                    .graph = core::Freeze(network.TraceInference()),
                    .komi = network.komi(),
                    .boards = network.experience().boards,
                    .step = network.store().GlobalStep().value().scalar<int64_t>()});
}

// A file that LoadModel would refuse is better not written.
std::string GraphDefOf(const Model& model) {
  std::string bytes = core::ExportGraphDef(model.graph);
  if (bytes.size() > kMaxModelBytes - kMaxMetadataBytes) {
    Fail("the model would be over the limit of {} bytes", kMaxModelBytes);
  }
  return bytes;
}

// Metadata that only informs.
nlohmann::json NotesOn(const Architecture& architecture) {
  return {{"trunk_layers", architecture.trunk_layers}, {"conv_width", architecture.conv_width},
          {"fc_width", architecture.fc_width},         {"use_SE", architecture.se_width > 0},
          {"use_SE_bias", architecture.se_bias},       {"use_swish", architecture.swish}};
}

std::string InContainer(const Model& model, nlohmann::json notes) {
  const std::string graph = GraphDefOf(model);
  const bool takes_bools = model.graph.spec(model.graph.inputs()[0]).dtype == core::DType::kBool;
  notes.update({{"engine", "tf"},
                {"board_size", model.input.board_size},
                {"input_features", Name(model.input.features)},
                {"input_layout", Name(model.layout)},
                {"input_type", takes_bools ? "bool" : "float"},
                {kChecksumKey, Crc32c(graph)}});
  if (model.komi) notes["komi"] = *model.komi;
  if (!model.boards.empty()) notes["boards"] = model.boards;
  if (model.step) notes["step"] = *model.step;
  const std::string metadata = notes.dump();
  std::string bytes(kSignature);
  AppendLittleEndian<uint64_t>(bytes, kContainerVersion);
  AppendLittleEndian<uint64_t>(bytes, kHeaderBytes + metadata.size() + graph.size());
  AppendLittleEndian<uint64_t>(bytes, metadata.size());
  return bytes + metadata + graph;
}

void WriteModel(const Model& model, const nlohmann::json& notes, const Path& output) {
  const std::string extension = Lowercase(output.extension().string());
  if (extension == kModelExtension) {
    WriteFileAtomically(output, InContainer(model, notes));
  } else if (extension == ".pb") {
    WriteFileAtomically(output, GraphDefOf(model));
  } else if (extension == kOnnxExtension) {
    WriteFileAtomically(output, TranslateToOnnx(model));
  } else {
    core::WriteSavedModel(model.graph, output);
  }
}

}  // namespace

Model ParseModel(std::string_view bytes) {
  if (!kSignature.starts_with(bytes.substr(0, kSignature.size()))) {
    Fail("it is not a model: it does not start with {}", kSignature);
  }
  if (bytes.size() < kHeaderBytes) Fail("the file is {}", bytes.empty() ? "empty" : "cut short");
  const auto version = LoadLittleEndian<uint64_t>(&bytes[8]);
  const auto size = LoadLittleEndian<uint64_t>(&bytes[16]);
  const auto metadata_size = LoadLittleEndian<uint64_t>(&bytes[24]);
  if (version != kContainerVersion)
    Fail("version {} of the model format is not supported", version);
  if (size != bytes.size()) {
    Fail("the file is {}: it has {} bytes, and its header says {}",
         size > bytes.size() ? "cut short" : "too long", bytes.size(), size);
  }
  if (metadata_size > std::min(size - kHeaderBytes, kMaxMetadataBytes)) {
    Fail("the metadata's size of {} bytes is impossible", metadata_size);
  }
  const std::string_view graph = bytes.substr(kHeaderBytes + metadata_size);

  Model model = {.fingerprint = Fingerprint(graph)};
  try {
    const auto metadata = nlohmann::json::parse(bytes.substr(kHeaderBytes, metadata_size));
    const auto text = [&](const char* key) { return metadata.at(key).get<std::string>(); };
    if (text("engine") != "tf") Fail("the engine \"{}\" is not supported", text("engine"));
    if (metadata.contains(kChecksumKey) && metadata.at(kChecksumKey) != Crc32c(graph)) {
      Fail("the graph was altered: its checksum does not match");
    }
    const double board_size = metadata.at("board_size");
    model.input = {static_cast<int>(std::clamp(board_size, -1e6, 1e6)),
                   go::ParseFeatureSet(text("input_features"))};
    model.layout = go::ParseLayout(text("input_layout"));
    // Other programs may use these words for something else.
    if (const auto komi = metadata.value("komi", nlohmann::json());
        komi.is_number() && std::abs(komi.get<double>()) <= go::kMaxPoints) {
      model.komi = komi.get<float>();
    }
    for (const auto& board : metadata.value("boards", nlohmann::json())) {
      if (board.is_number_unsigned() && board <= go::kMaxBoardSize)
        model.boards.insert(board.get<int>());
    }
    if (const auto step = metadata.value("step", nlohmann::json()); step.is_number_unsigned()) {
      model.step = step.get<int64_t>();
    }
  } catch (const nlohmann::json::exception& error) {
    Fail("the metadata is damaged: {}", error.what());
  }
  model.graph = ImportNetwork(graph);
  CheckEnds(model);
  CheckCost(model, graph.size());
  return model;
}

Model ModelOf(OnnxFile file) {
  // PyTorch's order of planes says nothing of that in records, where ours is the default.
  Model model = {.input = file.input,
                 .layout = file.stated_layout.value_or(go::Layout::kNhwc),
                 .fingerprint = Fingerprint(file.bytes),
                 .komi = file.komi,
                 .onnx = std::make_shared<const OnnxFile>(std::move(file))};
  model.boards = model.onnx->boards;
  model.step = model.onnx->step;
  try {
    model.graph = ImportOnnx(*model.onnx, model.layout);
    CheckEnds(model);
    CheckCost(model, model.onnx->bytes.size());
    MakePlan(model);
  } catch (const Error& error) {
    model.graph = {};
    model.obstacle = error.cause();
  }
  CheckWeights(model.graph);
  return model;
}

Model LoadModel(const Path& path, FileSystem& fs) {
  std::string bytes = ReadFile(path, kMaxModelBytes, fs);
  const std::string extension = Lowercase(path.extension().string());
  const bool is_onnx = extension == kOnnxExtension;
  const bool is_graph = extension == ".pb";
  const std::string start = bytes.substr(0, 64);
  Model model = NamingFile(path, [&] {
    try {
      if (is_onnx) return ModelOf(ParseOnnx(std::move(bytes), FolderOf(path), fs));
      return is_graph ? ParseBareGraph(bytes) : ParseModel(bytes);
    } catch (const Error&) {
      NameIfOtherKind(path, start, is_onnx ? kOnnxKind : is_graph ? kGraphKind : kModelKind);
      throw;
    }
  });
  model.name = path.stem();
  return model;
}

std::string SerializeModel(Network& network) {
  return InContainer(Frozen(network), NotesOn(network.architecture()));
}

void ExportModel(Network& network, const Path& output) {
  NamingFile(output, [&] { WriteModel(Frozen(network), NotesOn(network.architecture()), output); });
}

void ExportModel(Model model, const Path& output) {
  if (!model.obstacle.empty()) {
    Fail("only ONNX Runtime can run {}, so it cannot be converted: {}", model.name, model.obstacle);
  }
  NamingFile(output,
             [&] { WriteModel(Optimized(std::move(model)), nlohmann::json::object(), output); });
}

}  // namespace kifumill::net
