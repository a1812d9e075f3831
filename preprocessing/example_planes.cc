#include "preprocessing/example_planes.h"

#include "base/error.h"

namespace kifumill::preprocessing {
namespace {

uint8_t PlaneAt(const Example& example, go::Layout layout, int plane, go::Point point) {
  const size_t points = example.pi.size() - 1;
  const size_t planes = example.x.size() / points;
  return example.x[layout == go::Layout::kNhwc ? point * planes + plane : plane * points + point];
}

bool IsUniform(const Example& example, go::Layout layout, int plane) {
  const int points = static_cast<int>(example.pi.size()) - 1;
  const uint8_t first = PlaneAt(example, layout, plane, 0);
  for (go::Point point = 1; point < points; ++point) {
    if (PlaneAt(example, layout, plane, point) != first) return false;
  }
  return true;
}

bool StatesLayout(const Example& example) {
  return example.provenance && !example.provenance->input_layout.empty();
}

}  // namespace

go::Layout ApparentLayout(const Example& example, go::Layout assumed) {
  if (StatesLayout(example)) return go::ParseLayout(example.provenance->input_layout);
  const auto features = go::FeatureSetWithPlanes(example.shape().planes);
  if (!features) return assumed;
  // Read rightly, the plane that says whose turn it is has one value.
  const int turn = BlackToMovePlane(*features);
  const go::Layout other = assumed == go::Layout::kNhwc ? go::Layout::kNchw : go::Layout::kNhwc;
  return !IsUniform(example, assumed, turn) && IsUniform(example, other, turn) ? other : assumed;
}

go::Layout LayoutOf(const Example& example, go::Layout assumed) {
  const go::Layout layout = ApparentLayout(example, assumed);
  if (layout != assumed && !StatesLayout(example)) {
    Fail("the planes are {0}, but were read as {1}; pass --input_layout={0}", Name(layout),
         Name(assumed));
  }
  return layout;
}

void CheckFits(const Example& example, go::InputFormat input) {
  const ExampleShape shape = example.shape();
  if (shape != ExampleShape{input.board_size, NumPlanes(input.features)}) {
    Fail("it is {0}x{0} with {1} planes, but the network takes {2}x{2} with {3}", shape.board_size,
         shape.planes, input.board_size, NumPlanes(input.features));
  }
}

void PackExample(const Example& example, go::InputFormat input, go::Layout assumed,
                 std::span<go::PlaneBits> planes) {
  CheckFits(example, input);
  PackPlanes(example.x, LayoutOf(example, assumed), planes);
}

Diagram DiagramOf(const Example& example, go::Layout assumed) {
  const auto [size, planes] = example.shape();
  const auto features = go::FeatureSetWithPlanes(planes);
  if (!features) Fail("cannot draw {} planes, which are no known feature set", planes);
  const go::Layout layout = ApparentLayout(example, assumed);
  const auto is_set = [&](int plane, go::Point point) {
    return PlaneAt(example, layout, plane, point) != 0;
  };
  const go::Color mover =
      is_set(BlackToMovePlane(*features), 0) ? go::Color::kBlack : go::Color::kWhite;
  Diagram diagram{.to_play = mover};
  // Every feature set starts with the mover's stones and the opponent's.
  for (go::Point point = 0; point < size * size; ++point) {
    diagram.stones.push_back(is_set(0, point)   ? mover
                             : is_set(1, point) ? Opponent(mover)
                                                : go::Color::kEmpty);
  }
  return diagram;
}

}  // namespace kifumill::preprocessing
