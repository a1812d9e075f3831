#include "preprocessing/example_planes.h"

#include <algorithm>

#include "base/error.h"

namespace kifumill::preprocessing {
namespace {

bool IsUniform(const Example& example, go::Layout layout, int plane) {
  const int points = static_cast<int>(example.pi.size()) - 1;
  const uint8_t first = PlaneAt(example, layout, plane, 0);
  for (go::Point point = 1; point < points; ++point) {
    if (PlaneAt(example, layout, plane, point) != first) return false;
  }
  return true;
}

}  // namespace

void ApplySymmetry(go::Symmetry symmetry, go::Layout layout, Example& example) {
  if (symmetry == 0) return;
  const auto [size, planes] = example.shape();
  const int points = size * size;
  const std::span<const int16_t> images = go::Geometry::Of(size).images(symmetry);

  const std::vector<uint8_t> x = example.x;
  if (layout == go::Layout::kNhwc) {
    for (go::Point point = 0; point < points; ++point) {
      std::copy_n(&x[point * planes], planes, &example.x[images[point] * planes]);
    }
  } else {
    for (size_t plane = 0; plane < x.size(); plane += points) {
      for (go::Point point = 0; point < points; ++point) {
        example.x[plane + images[point]] = x[plane + point];
      }
    }
  }
  const std::vector<float> pi = example.pi;
  for (go::Point point = 0; point < points; ++point) example.pi[images[point]] = pi[point];
  const std::vector<int8_t> owners = example.ownership;
  for (size_t point = 0; point < owners.size(); ++point) {
    example.ownership[images[point]] = owners[point];
  }
  if (example.c && *example.c >= 0 && *example.c < points) example.c = images[*example.c];
}

uint8_t PlaneAt(const Example& example, go::Layout layout, int plane, go::Point point) {
  const size_t points = example.pi.size() - 1;
  const size_t planes = example.x.size() / points;
  return example.x[layout == go::Layout::kNhwc ? point * planes + plane : plane * points + point];
}

std::optional<int> TurnPlane(const ExampleShape& shape) {
  const auto features = go::FeatureSetWithPlanes(shape.planes);
  if (!features) return std::nullopt;
  return go::BlackToMovePlane(*features);
}

void CheckLayout(const Example& example, go::Layout layout) {
  const auto turn = TurnPlane(example.shape());
  const go::Layout other = layout == go::Layout::kNhwc ? go::Layout::kNchw : go::Layout::kNhwc;
  if (turn && !IsUniform(example, layout, *turn) && IsUniform(example, other, *turn)) {
    Fail("the planes are {0}, but were read as {1}; pass --input_layout={0}", go::Name(other),
         go::Name(layout));
  }
}

}  // namespace kifumill::preprocessing
