#include "train/batch.h"

#include "preprocessing/example_planes.h"
#include "train/targets.h"

namespace kifumill::train {
namespace {

using preprocessing::RecordKey;

Sample::Values ValuesOf(const preprocessing::Example& example, size_t wanted_key) {
  Sample::Values values;
  ForEachKey(example, [&]<typename Member>(size_t key, const Member& member) {
    if (key != wanted_key) return;
    if constexpr (std::is_same_v<Member, float> || std::is_same_v<Member, std::optional<float>>) {
      if (const std::optional<float> value = member) values = *value;
    } else if constexpr (std::is_same_v<Member, std::vector<float>> ||
                         std::is_same_v<Member, std::vector<int8_t>>) {
      if (!member.empty()) values = member;
    }
  });
  return values;
}

// Where a point's value of a plane is, among all of one position.
size_t PlaceOf(go::Layout layout, go::InputFormat input, size_t plane, size_t point) {
  return layout == go::Layout::kNchw ? plane * input.points() + point
                                     : point * NumPlanes(input.features) + plane;
}

void PutPlanes(const Sample& sample, const net::Architecture& architecture, go::Symmetry symmetry,
               float* row) {
  const go::InputFormat input = {sample.board_size, architecture.input.features};
  const go::Geometry& geometry = go::Geometry::Of(input.board_size);
  const size_t points = input.points();
  if (!sample.bits.empty()) {
    std::vector<go::PlaneBits> bits(points);
    geometry.Turn<go::PlaneBits>(symmetry, sample.bits, bits.data());
    std::ranges::copy(UnpackPlanes(bits, NumPlanes(input.features), architecture.layout), row);
    return;
  }
  std::vector<uint8_t> turned(points);
  for (size_t plane = 0; plane * points < sample.bytes.size(); ++plane) {
    geometry.Turn(symmetry, std::span(sample.bytes).subspan(plane * points, points), turned.data());
    for (size_t point = 0; point < points; ++point) {
      row[PlaceOf(architecture.layout, input, plane, point)] = turned[point];
    }
  }
}

void PutTarget(const Sample::Values& values, const go::Geometry& geometry, go::Symmetry symmetry,
               int64_t row, Batch::Wanted& wanted) {
  float* to = wanted.values.mutable_data() + row * (wanted.values.size() / wanted.present.size());
  wanted.present.mutable_data()[row] = std::holds_alternative<std::monostate>(values) ? 0 : 1;
  std::visit(
      [&]<typename Values>(const Values& from) {
        if constexpr (std::is_same_v<Values, float>) *to = from;
        if constexpr (std::ranges::range<Values>) geometry.Turn(symmetry, std::span(from), to);
      },
      values);
}

std::vector<const Sample*> Addresses(std::span<const Sample> samples) {
  std::vector<const Sample*> addresses;
  addresses.reserve(samples.size());
  for (const Sample& sample : samples) addresses.push_back(&sample);
  return addresses;
}

}  // namespace

Sample::Sample(const preprocessing::Example& example, const net::Architecture& architecture)
    : board_size(IsForAnyGame(architecture.input.features) ? example.shape().board_size
                                                           : architecture.input.board_size),
      weight(example.sampling_weight.value_or(1)) {
  const go::InputFormat input = {board_size, architecture.input.features};
  CheckFits(example, input);
  const go::Layout layout = LayoutOf(example, architecture.layout);
  uint8_t all = 0;
  for (const uint8_t byte : example.x) all |= byte;
  if (all <= 1) {
    bits.resize(input.points());
    PackPlanes(example.x, layout, bits);
  } else {
    for (size_t i = 0; i < example.x.size(); ++i) {
      bytes.push_back(example.x[PlaceOf(layout, input, i / input.points(), i % input.points())]);
    }
  }
  targets.reserve(Targets().size());
  for (const Target& target : Targets()) {
    Values& values = targets.emplace_back();
    for (const size_t key : target.keys) {
      if (std::holds_alternative<std::monostate>(values)) values = ValuesOf(example, key);
    }
  }
  if (example.lacks_komi()) DropTargetsThatNeedKomi();
}

void Sample::DropTargetsThatNeedKomi() {
  for (size_t i = 0; i < targets.size(); ++i) {
    if (Targets()[i].needs_komi) targets[i] = std::monostate();
  }
}

Batch::Batch(const net::Architecture& architecture, std::span<const Sample* const> samples,
             Random* symmetries) {
  const go::InputFormat input = {samples.front()->board_size, architecture.input.features};
  planes =
      core::Tensor::Uninitialized(net::InputSpec(input, architecture.layout, std::ssize(samples)));
  for (const Target& target : Targets()) {
    core::Shape shape = {size()};
    if (target.extent() == RecordKey::kEachPoint) shape.push_back(input.points());
    if (target.extent() == RecordKey::kEachMove) shape.push_back(input.moves());
    targets.emplace(target.head, Wanted{core::Tensor::Zeros({.shape = shape}),
                                        core::Tensor::Zeros({.shape = {size()}})});
  }
  for (int64_t row = 0; row < size(); ++row) {
    const auto symmetry =
        static_cast<go::Symmetry>(symmetries ? symmetries->Below(go::kNumSymmetries) : 0);
    PutPlanes(*samples[row], architecture, symmetry,
              planes.mutable_data() + row * (planes.size() / size()));
    for (size_t i = 0; i < Targets().size(); ++i) {
      PutTarget(samples[row]->targets[i], go::Geometry::Of(input.board_size), symmetry, row,
                targets.at(Targets()[i].head));
    }
  }
}

Batch::Batch(const net::Architecture& architecture, std::span<const Sample> samples,
             Random* symmetries)
    : Batch(architecture, Addresses(samples), symmetries) {}

}  // namespace kifumill::train
