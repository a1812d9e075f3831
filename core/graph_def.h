#pragma once

#include "base/file_system.h"
#include "core/graph.h"

// Graphs as TensorFlow stores them.

namespace kifumill::core {

// Limits on an imported graph, with its function calls inlined. Minigo's largest network has 1,200
// nodes and 25 million weights.
inline constexpr int kMaxGraphNodes = 100'000;
inline constexpr int kMaxFunctionDepth = 16;
// One value can stand for a whole constant, and one function can be called many times. Written out,
// a graph may take twice the bytes of its file and this many more.
inline constexpr int64_t kMaxGraphGrowthBytes = 64 << 20;

// A serialized GraphDef. Variables become resource variables without values, and stateful nodes
// keep their order through control inputs.
std::string ExportGraphDef(const Graph& graph);

// Reads the part of a serialized GraphDef that the operations or tensors `outputs` depend on.
// Without `outputs` it reads all, and the nodes that nothing else reads give the outputs. Calls of
// library functions are inlined, and NCHW ops become NHWC ops between transposes. Throws on a
// malformed graph, a cycle or an unknown op, naming the node.
Graph ImportGraphDef(std::string_view bytes, const std::vector<std::string>& outputs = {});

// Writes a frozen graph as a SavedModel folder with the tag "serve". Its signature
// "serving_default" calls the inputs and outputs by the names of their nodes.
void WriteSavedModel(const Graph& frozen, const Path& folder);

}  // namespace kifumill::core
