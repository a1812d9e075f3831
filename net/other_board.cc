#include "net/other_board.h"

#include "base/random.h"
#include "core/freeze.h"

namespace kifumill::net {
namespace {

// A list of sizes, in which each multiple of the old board's points becomes one of the new board's,
// and so does its number of moves.
core::Tensor Rescaled(const core::Tensor& sizes, int old_points, int new_points) {
  std::vector<int32_t> rescaled;
  for (const int32_t size : sizes.values<int32_t>()) {
    const bool is_of_board = size % old_points == 0 || size == old_points + 1;
    rescaled.push_back(is_of_board ? size / old_points * new_points + size % old_points : size);
  }
  return core::Tensor::Of(sizes.shape(), rescaled);
}

core::Graph GraphFor(go::InputFormat input, const Model& model) {
  const core::Graph& old = model.graph;
  core::Graph graph;
  std::vector<int> place;  // Of each old node.
  const auto moved = [&](core::Output tensor) {
    return core::Output{place[tensor.node], tensor.port};
  };
  for (const core::Node& node : old.nodes()) {
    if (node.op() == "Placeholder") {
      const core::TensorSpec spec = {node.outputs[0].dtype, InputSpec(input, model.layout).shape};
      place.push_back(graph.AddPlaceholder(node.name, spec).node);
      continue;
    }
    std::vector<core::Output> inputs;
    std::ranges::transform(node.inputs, std::back_inserter(inputs), moved);
    const bool states_sizes =
        (node.op() == "Reshape" || node.op() == "SplitV") && old.constant(node.inputs[1]);
    if (states_sizes && graph.spec(inputs[0]).shape != old.spec(node.inputs[0]).shape) {
      inputs[1] = graph.AddConstant(
          node.name + "/sizes",
          Rescaled(*old.constant(node.inputs[1]), model.input.points(), input.points()));
    }
    place.push_back(graph.Add(node.name, node.op(), std::move(inputs), node.attributes).node);
  }
  std::vector<core::Output> outputs;
  std::ranges::transform(old.outputs(), std::back_inserter(outputs), moved);
  graph.set_outputs(outputs);
  return graph;
}

// With an unknown batch, a reshape could pass points off as further positions.
bool GivesOneAnswerForOnePosition(const Model& model) {
  const core::DType dtype = model.graph.spec(model.graph.inputs()[0]).dtype;
  const core::Graph graph =
      core::InferShapes(model.graph, {{dtype, InputSpec(model.input, model.layout, 1).shape}});
  for (size_t i = 0; i < graph.outputs().size(); ++i) {
    if (graph.spec(graph.outputs()[i]).shape != OutputShapes(model.input, 1)[i]) return false;
  }
  return true;
}

std::optional<Model> TryOnBoard(const Model& model, go::InputFormat input) {
  if (model.graph.nodes().empty()) return std::nullopt;
  try {
    Model other = {.name = model.name,
                   .input = input,
                   .layout = model.layout,
                   .graph = GraphFor(input, model),
                   .fingerprint = Mix(model.fingerprint + input.board_size),
                   .komi = model.komi,
                   .boards = model.trained_boards(),
                   .step = model.step};
    return GivesOneAnswerForOnePosition(other) ? std::optional(std::move(other)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Model OnOtherBoard(const Model& model, int board_size) {
  go::Geometry::Of(board_size);
  std::optional<Model> other = TryOnBoard(model, {board_size, model.input.features});
  if (!other) {
    Fail("{0} fits only {1}x{1}, not {2}x{2}", model.name, model.input.board_size, board_size);
  }
  return *std::move(other);
}

bool FitsOtherBoards(const Model& model) {
  return TryOnBoard(model, {model.input.board_size == 9 ? 13 : 9, model.input.features})
      .has_value();
}

}  // namespace kifumill::net
