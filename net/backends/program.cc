#include "net/backends/program.h"

#include <map>

namespace kifumill::net {
namespace {

bool IsWideLayer(const Plan& plan, const Plan::Layer& layer) {
  const Plan::Slot& from = plan.slots[layer.input];
  return (layer.kind == Plan::Kind::kConvolution || layer.kind == Plan::Kind::kDense) &&
         from.points > 1 && from.channels >= plan.wide_channels &&
         from.channels <= core::PackedMatrices::kMaxDepth;
}

// Each group reads all the weights once. Weights that do not fit the cache are worth a second 19x19
// board.
int WideGroupSize(const Plan& plan) {
  constexpr int64_t kCachedWeights = 4 << 20;
  return (plan.CountWeights() > kCachedWeights ? 2 : 1) * game::kMaxPoints / plan.input.points();
}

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

std::vector<float> ScaledWeights(const Plan::Layer& layer) {
  // A layer without weights has the scales as its one row.
  if (layer.weights.empty() && layer.models_weights.empty()) return layer.scales;
  std::vector<float> weights = layer.weights;
  weights.insert(weights.end(), layer.models_weights.begin(), layer.models_weights.end());
  const size_t outputs = layer.scales.size();
  for (size_t row = 0; outputs > 0 && row < weights.size(); row += outputs) {
    for (size_t c = 0; c < outputs; ++c) weights[row + c] *= layer.scales[c];
  }
  return weights;
}

// From HWIO to what each plane's bit adds around its point: [plane][row][column][output].
std::vector<float> AsStamps(std::span<const float> filter, int64_t planes, int64_t outputs) {
  std::vector<float> stamps;
  for (int64_t plane = 0; plane < planes; ++plane) {
    for (int64_t tap = std::ssize(filter) / planes / outputs - 1; tap >= 0; --tap) {
      const std::span row = filter.subspan((tap * planes + plane) * outputs, outputs);
      stamps.insert(stamps.end(), row.begin(), row.end());
    }
  }
  return stamps;
}

core::AlignedVector<float> WithPaddedRows(std::span<const float> weights, const Program::Slot& to) {
  const int64_t rows = std::ssize(weights) / to.channels;
  core::AlignedVector<float> matrix(rows * to.stride);
  for (int64_t row = 0; row < rows; ++row) {
    std::copy_n(&weights[row * to.channels], to.channels, &matrix[row * to.stride]);
  }
  return matrix;
}

Program::Layer Pack(const Plan::Layer& layer, const Program::Slot& from, const Program::Slot& to,
                    const Program& program, bool is_wide, core::Arithmetic arithmetic,
                    std::span<const float> input_steps) {
  Program::Layer packed = {.kind = layer.kind,
                           .input = layer.input,
                           .other = layer.other,
                           .activation = layer.activation,
                           .bias = {layer.bias.begin(), layer.bias.end()},
                           .epsilon = layer.epsilon,
                           .attention = layer.attention,
                           .function = layer.function};
  packed.bias.resize(to.stride);
  for (const int pick : layer.picks) {
    packed.picks.push_back(pick / from.channels * from.stride + pick % from.channels);
  }
  std::vector<float> weights = ScaledWeights(layer);
  if (layer.kind == Plan::Kind::kPlaneConvolution)
    weights = AsStamps(weights, from.channels, to.channels);
  if (layer.kind != Plan::Kind::kConvolution && is_wide) {
    packed.packed.emplace(arithmetic, 1, from.channels, to.stride)
        .Set(0, WithPaddedRows(weights, to).data());
  } else if (layer.kind != Plan::Kind::kConvolution) {
    packed.matrix = WithPaddedRows(weights, to);
  } else if (!input_steps.empty()) {
    packed.int8.emplace(core::Int8Methods(program.path).back(), weights, input_steps, to.channels);
  } else {
    const core::WinogradShape shape({1, program.input.height(), program.input.board_size},
                                    from.channels, to.channels);
    if (is_wide) {
      packed.winograd.emplace(shape, weights, arithmetic);
    } else if (arithmetic == core::Arithmetic::kInt16) {
      packed.int16.emplace(core::WinogradFilter(shape, weights));
    } else {
      packed.winograd.emplace(shape, weights);
    }
  }
  return packed;
}

bool ReadsOnlyBits(const Program::Layer& layer) {
  return layer.kind == Plan::Kind::kPlaneMeans || layer.kind == Plan::Kind::kPlaneConvolution ||
         (layer.kind == Plan::Kind::kFunction && layer.input == 0);
}

// Gives each form of each slot a place, reusing those that no later layer reads.
void PlaceSlots(Program& program) {
  const int end = static_cast<int>(program.layers.size());
  // The key is a slot, and whether it is read as bytes.
  std::map<std::pair<int, bool>, int> last_reader;
  for (int i = 0; i < end; ++i) {
    const Program::Layer& layer = program.layers[i];
    if (layer.kind == Plan::Kind::kFirstPlanes) continue;  // It writes the forms that are read.
    if (!ReadsOnlyBits(layer)) last_reader[{layer.input, layer.int8.has_value()}] = i;
    if (layer.other) last_reader[{*layer.other, false}] = i;
    // Only the int8 kernel can write bytes without writing floats first.
    if (!layer.int8 || !layer.activates_in_kernel()) last_reader[{i + 1, false}] = i;
  }
  last_reader[{program.logits, false}] = last_reader[{program.value, false}] = end;
  if (const auto slots = program.territory) {
    last_reader[{slots->score, false}] = last_reader[{slots->ownership, false}] = end;
  }

  if (program.prospects) last_reader[{*program.prospects, false}] = end;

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

bool IsWide(const Plan& plan) {
  return std::ranges::any_of(plan.layers,
                             [&](const Plan::Layer& layer) { return IsWideLayer(plan, layer); });
}

Program::Program(const Plan& plan, core::KernelPath kernel_path, core::Arithmetic arithmetic,
                 const ByteSteps& steps)
    : input(plan.input),
      path(kernel_path),
      logits(plan.logits),
      value(plan.value),
      territory(plan.territory),
      prospects(plan.prospects) {
  const bool int8 = !steps.empty();
  slots.reserve(plan.slots.size());
  for (const Plan::Slot& slot : plan.slots) {
    slots.push_back({slot, static_cast<int>(core::PadChannels(slot.channels))});
  }
  const bool is_wide = IsWide(plan);
  for (size_t i = 0; i < plan.layers.size(); ++i) {
    const Plan::Layer& layer = plan.layers[i];
    // The narrow layers of a wide network cost too little to be worth their coarser rounding.
    const bool layer_is_wide = IsWideLayer(plan, layer);
    const bool stays_exact = is_wide && !layer_is_wide;
    layers.push_back(Pack(layer, slots[layer.input], slots[i + 1], *this, layer_is_wide,
                          stays_exact ? core::Arithmetic::kFp32 : arithmetic,
                          int8 ? steps[layer.input] : std::span<const float>()));
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].empty()) continue;
    for (const float step : steps[i]) slots[i].inverse_steps.push_back(1 / step);
    slots[i].inverse_steps.resize(slots[i].stride);
  }
  group_size = is_wide && !int8 ? WideGroupSize(plan) : GroupSize(*this, int8);
  PlaceSlots(*this);
}

}  // namespace kifumill::net
