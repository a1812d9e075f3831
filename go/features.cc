#include "go/features.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "go/komi_planes.h"
#include "go/tactical_planes.h"

namespace kifumill::go {
namespace {

// Pairs of planes for the last `positions`, the mover's stones first, then Black-to-move.
void SetStonePlanes(const Position& position, int positions, std::span<PlaneBits> planes) {
  const PlaneBits black_to_move = 1U << 2 * positions;
  const PlaneBits stone_mask = black_to_move - 1;
  if (position.to_play() == Color::kBlack) {
    std::ranges::transform(position.history(), planes.begin(),
                           [=](PlaneBits past) { return (past & stone_mask) | black_to_move; });
  } else {
    std::ranges::transform(position.history(), planes.begin(), [=](PlaneBits past) {
      return ((past & 0x5555) << 1 | (past & 0xaaaa) >> 1) & stone_mask;
    });
  }
}

// Four planes from `first` on: chains with 1, 2 and more liberties, and legal moves that capture.
void AddLibertyPlanes(const Position& position, int first, std::span<PlaneBits> planes) {
  const Board& board = position.board();
  for (Point point = 0; point < board.points(); ++point) {
    if (board.at(point) != Color::kEmpty) {
      planes[point] |= 1U << (first + std::min(board.liberties(point), 3) - 1);
    } else if (board.WouldCapture(point, position.to_play()) &&
               position.Check(point) == Legality::kLegal) {
      planes[point] |= 1U << (first + 3);
    }
  }
}

void ComputeAgzPlanes(const Position& position, std::span<PlaneBits> planes) {
  SetStonePlanes(position, 8, planes);
}

void ComputeMlperf07Planes(const Position& position, std::span<PlaneBits> planes) {
  SetStonePlanes(position, 4, planes);
  AddLibertyPlanes(position, 9, planes);
}

void ComputeTacticsKomiPlanes(const Position& position, std::span<PlaneBits> planes) {
  ComputeTacticalPlanes(position, planes);
  const PlaneBits komi = KomiBits(position.area_komi()) << kNumTacticalPlanes;
  for (PlaneBits& bits : planes.first(position.board().points())) bits |= komi;
}

struct Definition {
  FeatureSet features;
  std::string_view name;
  int planes;  // A record says no more than this, so no two sets may have the same number.
  int black_to_move_plane;
  void (*compute)(const Position&, std::span<PlaneBits>);
};

constexpr std::array<Definition, 4> kDefinitions = {{
    {FeatureSet::kAgz, "agz", 17, 16, ComputeAgzPlanes},
    {FeatureSet::kMlperf07, "mlperf07", 13, 8, ComputeMlperf07Planes},
    {FeatureSet::kTactics, "tactics", kNumTacticalPlanes, kBlackToMove, ComputeTacticalPlanes},
    {FeatureSet::kTacticsKomi, "tactics_komi", kNumTacticalPlanes + kNumKomiPlanes, kBlackToMove,
     ComputeTacticsKomiPlanes},
}};

const Definition& DefinitionOf(FeatureSet features) {
  return kDefinitions[static_cast<int>(features)];
}

struct Strides {
  size_t point;
  size_t plane;
};

Strides StridesOf(Layout layout, size_t points, size_t num_planes) {
  return layout == Layout::kNhwc ? Strides{num_planes, 1} : Strides{1, points};
}

}  // namespace

FeatureSet ParseFeatureSet(std::string_view name) {
  for (const Definition& definition : kDefinitions) {
    if (definition.name == name) return definition.features;
  }
  Fail("unknown input features \"{}\"; agz, mlperf07, tactics and tactics_komi are known", name);
}

Layout ParseLayout(std::string_view name) {
  if (name == "nhwc") return Layout::kNhwc;
  if (name == "nchw") return Layout::kNchw;
  Fail("unknown input layout \"{}\"; nhwc and nchw are known", name);
}

std::string_view Name(FeatureSet features) { return DefinitionOf(features).name; }

std::string_view Name(Layout layout) { return layout == Layout::kNhwc ? "nhwc" : "nchw"; }

int NumPlanes(FeatureSet features) { return DefinitionOf(features).planes; }

int BlackToMovePlane(FeatureSet features) { return DefinitionOf(features).black_to_move_plane; }

std::optional<FeatureSet> FeatureSetWithPlanes(int planes) {
  for (const Definition& definition : kDefinitions) {
    if (definition.planes == planes) return definition.features;
  }
  return std::nullopt;
}

bool IsForAnyGame(FeatureSet features) { return features == FeatureSet::kTacticsKomi; }

void ComputePlanes(const Position& position, FeatureSet features, std::span<PlaneBits> planes) {
  DefinitionOf(features).compute(position, planes);
}

std::vector<uint8_t> UnpackPlanes(std::span<const PlaneBits> planes, int num_planes,
                                  Layout layout) {
  std::vector<uint8_t> bytes(planes.size() * num_planes);
  UnpackPlanes(planes, num_planes, layout, bytes.data());
  return bytes;
}

void UnpackPlanes(std::span<const PlaneBits> planes, int num_planes, Layout layout,
                  uint8_t* bytes) {
  static constexpr auto kBytesOf = [] {
    std::array<std::array<uint8_t, 8>, 256> table{};
    for (int i = 0; i < 256 * 8; ++i) table[i / 8][i % 8] = i / 8 >> i % 8 & 1;
    return table;
  }();
  const Strides stride = StridesOf(layout, planes.size(), num_planes);
  for (const PlaneBits bits : planes) {
    if (stride.plane == 1 && num_planes >= 8) {
      // The last eight overlap those before, so that none spills over.
      for (int plane = 0; plane < num_planes; plane += 8) {
        const int first = std::min(plane, num_planes - 8);
        std::memcpy(bytes + first, kBytesOf[bits >> first & 0xff].data(), 8);
      }
    } else {
      for (int plane = 0; plane < num_planes; ++plane)
        bytes[plane * stride.plane] = bits >> plane & 1;
    }
    bytes += stride.point;
  }
}

void PackPlanes(std::span<const uint8_t> bytes, Layout layout, std::span<PlaneBits> planes) {
  const size_t num_planes = bytes.size() / planes.size();
  if (num_planes > kMaxPlanes) Fail("{} planes are over the limit of {}", num_planes, kMaxPlanes);
  uint8_t all = 0;
  for (const uint8_t byte : bytes) all |= byte;
  if (all > 1) Fail("the planes hold a value other than 0 and 1");

  const Strides stride = StridesOf(layout, planes.size(), num_planes);
  for (size_t point = 0; point < planes.size(); ++point) {
    PlaneBits bits = 0;
    for (size_t plane = 0; plane < num_planes; ++plane) {
      bits |= PlaneBits{bytes[point * stride.point + plane * stride.plane]} << plane;
    }
    planes[point] = bits;
  }
}

std::vector<uint8_t> FeatureBytes(const Position& position, FeatureSet features, Layout layout) {
  std::array<PlaneBits, kMaxPoints> storage;
  const std::span planes = std::span(storage).first(position.board().points());
  ComputePlanes(position, features, planes);
  return UnpackPlanes(planes, NumPlanes(features), layout);
}

}  // namespace kifumill::go
