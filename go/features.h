#pragma once

#include <array>
#include <span>
#include <vector>

#include "go/position.h"

// The network's input. docs/formats.md lists the planes of each set.

namespace kifumill::go {

enum class FeatureSet { kAgz, kMlperf07, kTactics, kTacticsKomi };
enum class Layout { kNhwc, kNchw };

// Parsing throws on an unknown name.
FeatureSet ParseFeatureSet(std::string_view name);
Layout ParseLayout(std::string_view name);
std::string_view Name(FeatureSet features);
std::string_view Name(Layout layout);

int NumPlanes(FeatureSet features);
int BlackToMovePlane(FeatureSet features);
std::optional<FeatureSet> FeatureSetWithPlanes(int planes);
// Whether the planes state the komi. A run or a network that has such takes games of any komi, and
// on any board.
bool IsForAnyGame(FeatureSet features);

// Every plane is 0 or 1, so all the planes of a point fit one word: bit k is plane k.
using PlaneBits = uint32_t;
inline constexpr int kMaxPlanes = 32;

// Fills one word for each point.
void ComputePlanes(const Position& position, FeatureSet features, std::span<PlaneBits> planes);

// To and from the bytes of a record. PackPlanes throws on a byte other than 0 and 1.
std::vector<uint8_t> UnpackPlanes(std::span<const PlaneBits> planes, int num_planes, Layout layout);
void UnpackPlanes(std::span<const PlaneBits> planes, int num_planes, Layout layout, uint8_t* bytes);
void PackPlanes(std::span<const uint8_t> bytes, Layout layout, std::span<PlaneBits> planes);

// ComputePlanes, then UnpackPlanes.
std::vector<uint8_t> FeatureBytes(const Position& position, FeatureSet features, Layout layout);

}  // namespace kifumill::go
