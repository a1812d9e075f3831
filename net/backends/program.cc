#include "net/backends/program.h"

#include <map>

namespace kifumill::net {
namespace {

// A group's activations should stay in the L2 cache beside one layer's weights. Winograd's filters
// are 11 times the size of int8's, so they need a larger group to be worth fetching.
int GroupSize(const Program& program, bool int8) {
  const size_t budget = int8 ? 48 << 10 : 160 << 10;
  size_t largest = 0;
  for (const Program::Slot& slot : program.slots) {
    largest = std::max(largest, sizeof(float) * slot.points * slot.stride);
  }
  return static_cast<int>(std::clamp<size_t>(budget / largest, int8 ? 1 : 4, 16));
}

Program::Layer Pack(const Plan::Layer& layer, const Program::Slot& from, const Program::Slot& to,
                    core::KernelPath path, int board_size, std::span<const float> input_steps) {
  Program::Layer packed = {layer.kind, layer.input, layer.other, layer.activation};
  packed.bias.assign(layer.bias.begin(), layer.bias.end());
  packed.bias.resize(to.stride);
  for (const int pick : layer.picks) {
    packed.picks.push_back(pick / from.channels * from.stride + pick % from.channels);
  }
  if (layer.kind == Plan::Kind::kConvolution && !input_steps.empty()) {
    packed.int8.emplace(core::Int8Methods(path).back(), layer.weights, input_steps, to.channels);
  } else if (layer.kind == Plan::Kind::kConvolution) {
    packed.winograd.emplace(
        core::WinogradShape({1, board_size, board_size}, from.channels, to.channels),
        layer.weights);
  } else if (!layer.weights.empty()) {
    const int64_t rows = std::ssize(layer.weights) / to.channels;
    packed.matrix.resize(rows * to.stride);
    for (int64_t row = 0; row < rows; ++row) {
      std::copy_n(&layer.weights[row * to.channels], to.channels, &packed.matrix[row * to.stride]);
    }
  }
  return packed;
}

// Gives each form of each slot a place, reusing those that no later layer reads.
void PlaceSlots(Program& program) {
  const int end = static_cast<int>(program.layers.size());
  // By slot and whether as bytes.
  std::map<std::pair<int, bool>, int> last_reader;
  for (int i = 0; i < end; ++i) {
    const Program::Layer& layer = program.layers[i];
    if (layer.kind == Plan::Kind::kFirstPlanes) continue;  // It writes the forms that are read.
    if (layer.kind != Plan::Kind::kPlaneMeans)
      last_reader[{layer.input, layer.int8.has_value()}] = i;
    if (layer.other) last_reader[{*layer.other, false}] = i;
    // Only the int8 kernel can write bytes without writing floats first.
    if (!layer.int8 || !layer.activates_in_kernel()) last_reader[{i + 1, false}] = i;
  }
  last_reader[{program.logits, false}] = last_reader[{program.value, false}] = end;
  if (const auto slots = program.territory) {
    last_reader[{slots->score, false}] = last_reader[{slots->ownership, false}] = end;
  }

  struct Place {
    size_t offset;
    size_t size;
    int busy_until;
  };
  std::vector<Place> places;
  for (const auto& [form, reader] : last_reader) {
    const auto [index, as_bytes] = form;
    Program::Slot& slot = program.slots[index];
    const size_t size = core::PadChannels(
        int64_t{program.group_size} * slot.points * slot.stride * (as_bytes ? 1 : sizeof(float)),
        64);
    const int writer = index - 1;
    auto place = std::ranges::find_if(
        places, [&](const Place& p) { return p.size == size && p.busy_until < writer; });
    if (place == places.end()) {
      place = places.insert(place, {program.memory_bytes, size, 0});
      program.memory_bytes += size;
    }
    place->busy_until = reader;
    (as_bytes ? slot.bytes : slot.floats) = place->offset;
  }
}

}  // namespace

Program::Program(const Plan& plan, core::KernelPath kernel_path, const ByteSteps& steps)
    : input(plan.input),
      path(kernel_path),
      logits(plan.logits),
      value(plan.value),
      territory(plan.territory) {
  const bool int8 = !steps.empty();
  slots.reserve(plan.slots.size());
  for (const Plan::Slot& slot : plan.slots) {
    slots.push_back({slot, static_cast<int>(core::PadChannels(slot.channels))});
  }
  for (size_t i = 0; i < plan.layers.size(); ++i) {
    layers.push_back(Pack(plan.layers[i], slots[plan.layers[i].input], slots[i + 1], path,
                          input.board_size,
                          int8 ? steps[plan.layers[i].input] : std::span<const float>()));
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].empty()) continue;
    for (const float step : steps[i]) slots[i].inverse_steps.push_back(1 / step);
    slots[i].inverse_steps.resize(slots[i].stride);
  }
  group_size = GroupSize(*this, int8);
  PlaceSlots(*this);
}

}  // namespace kifumill::net
