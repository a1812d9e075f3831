#pragma once

#include "core/graph.h"
#include "net/network.h"

namespace kifumill::net {

inline constexpr std::string_view kModelExtension = ".minigo";
inline constexpr uint64_t kMaxModelBytes = 1 << 30;
inline constexpr uint64_t kMaxMetadataBytes = 1 << 20;

// A frozen network. The graph has one input, and returns the policy and the value.
struct Model {
  std::string name;  // The file's, without its extension.
  go::InputFormat input;
  go::Layout layout;
  core::Graph graph;
  uint64_t fingerprint;            // Of the graph.
  std::optional<float> komi = {};  // What it was trained with, if it says.
};

// Reads a .minigo file, or a bare GraphDef if the name ends in ".pb". Refuses a damaged file, a
// graph that does not fit the metadata or costs far more to run than its size explains, and weights
// that are not finite.
Model LoadModel(const Path& path, FileSystem& fs = LocalFileSystem());
// The contents of a .minigo file. Throws an Error without a path.
Model ParseModel(std::string_view bytes);

// The contents of a .minigo file of the network as it is now. Throws if a weight is not finite.
std::string SerializeModel(Network& network);

// Freezes and optimizes the network, and writes a .minigo, .pb or .onnx file, or else a SavedModel
// folder. Throws, and writes nothing, if a weight is not finite.
void ExportModel(Network& network, const Path& output);
// The same for a network that is frozen already.
void ExportModel(Model model, const Path& output);

}  // namespace kifumill::net
