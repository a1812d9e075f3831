#pragma once

#include "core/graph.h"
#include "net/network.h"

namespace kifumill::net {

inline constexpr std::string_view kModelExtension = ".minigo";
inline constexpr std::string_view kOnnxExtension = ".onnx";
inline constexpr uint64_t kMaxModelBytes = 1 << 30;
inline constexpr uint64_t kMaxMetadataBytes = 1 << 20;

struct OnnxFile;

// A frozen network. The graph has one input, and returns the first two of OutputNames, or all.
struct Model {
  std::string name;  // The file's, without its extension.
  go::InputFormat input;
  go::Layout layout;
  core::Graph graph;
  uint64_t fingerprint;            // Of the graph.
  std::optional<float> komi = {};  // What it was trained with, if it says.
  // Of a model that came as ONNX. If our engine cannot take it, the obstacle says why, and the
  // graph is empty.
  std::shared_ptr<const OnnxFile> onnx = {};
  std::string obstacle = {};
  std::set<int> boards = {};         // Those that it was trained on, if not only its own.
  std::optional<int64_t> step = {};  // How far it was trained, if it says.

  std::set<int> trained_boards() const {
    return boards.empty() ? std::set{input.board_size} : boards;
  }
  bool predicts_territory() const { return graph.outputs().size() > 2; }
};

// Reads a .minigo file, or by its extension a bare GraphDef (".pb") or ONNX. Refuses a damaged
// file, a graph that does not fit the metadata or costs far more to run than its size explains, and
// weights that are not finite.
Model LoadModel(const Path& path, FileSystem& fs = LocalFileSystem());
// The contents of a .minigo file. Throws an Error without a path.
Model ParseModel(std::string_view bytes);

Model ModelOf(OnnxFile file);

// The contents of a .minigo file of the network as it is now. Throws if a weight is not finite.
std::string SerializeModel(Network& network);

// Freezes and optimizes the network, and writes a .minigo, .pb or .onnx file, or else a SavedModel
// folder. Throws, and writes nothing, if a weight is not finite.
void ExportModel(Network& network, const Path& output);
// The same for a network that is frozen already.
void ExportModel(Model model, const Path& output);

}  // namespace kifumill::net
