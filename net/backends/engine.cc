#include "net/backends/engine.h"

#include <cstring>

#include "base/error.h"
#include "core/kernels/channelwise.h"
#include "core/kernels/gemm.h"
#include "core/kernels/subnormals.h"

namespace kifumill::net {
namespace {

// Spreads each point's bits over `stride` channels, eight at a time.
template <typename T>
void ExpandBits(std::span<const go::PlaneBits> planes, int stride, T* channels) {
  static constexpr auto kTable = [] {
    std::array<std::array<T, 8>, 256> table{};
    for (int i = 0; i < 256 * 8; ++i) table[i / 8][i % 8] = i / 8 >> i % 8 & 1;
    return table;
  }();
  for (const go::PlaneBits bits : planes) {
    for (int shift = 0; shift < stride; shift += 8, channels += 8) {
      std::memcpy(channels, kTable[bits >> shift & 0xff].data(), 8 * sizeof(T));
    }
  }
}

// Records can hold planes that no board gives, such as two stones on a point.
void LookUpRows(std::span<const float> table, const float* rows, const Program::Slot& to,
                float* out) {
  const size_t limit = table.size() / to.stride;
  for (const float row : std::span(rows, to.points)) {
    const bool in_table = row >= 0 && row < static_cast<float>(limit);  // NaN is not.
    if (!in_table) {
      Fail("index {} is not in [0, {})", row, limit);
    }
    out = std::copy_n(&table[static_cast<size_t>(row) * to.stride], to.stride, out);
  }
}

}  // namespace

Engine::Engine(std::shared_ptr<const Program> program, uint64_t identity)
    : program_(std::move(program)), identity_(identity), memory_(program_->memory_bytes) {
  const size_t widest = std::ranges::max(program_->slots, {}, &Program::Slot::stride).stride;
  zeros_.resize(widest, 0);
  ones_.resize(widest, 1);
  sums_.resize(2 * widest);
}

void Engine::Evaluate(std::span<const go::PlaneBits> planes, std::span<float> logits,
                      std::span<float> values) {
  const core::SubnormalMode mode(/*flush=*/true);
  const Program& program = *program_;
  const size_t points = program.input.points();
  const size_t moves = program.input.moves();
  territory_.clear();
  for (size_t first = 0; first < values.size(); first += program.group_size) {
    const int count = static_cast<int>(std::min<size_t>(program.group_size, values.size() - first));
    planes_ = planes.subspan(first * points, count * points);
    LoadPlanes(0);
    for (int i = 0; i < std::ssize(program.layers); ++i) RunLayer(i, count);
    for (int i = 0; i < count; ++i) {
      std::copy_n(FloatsOf(program.logits) + i * program.slots[program.logits].stride, moves,
                  &logits[(first + i) * moves]);
      values[first + i] = FloatsOf(program.value)[i * program.slots[program.value].stride];
    }
    KeepTerritory(count);
  }
}

void Engine::KeepTerritory(int count) {
  const auto slots = program_->territory;
  for (int i = 0; slots && i < count; ++i) {
    territory_.scores.push_back(FloatsOf(slots->score)[i * program_->slots[slots->score].stride]);
    const float* owners = FloatsOf(slots->ownership) + i * program_->slots[slots->ownership].stride;
    territory_.ownership.insert(territory_.ownership.end(), owners,
                                owners + program_->input.points());
  }
}

float* Engine::FloatsOf(int slot) {
  const auto& offset = program_->slots[slot].floats;
  return offset ? reinterpret_cast<float*>(&memory_[*offset]) : nullptr;
}

uint8_t* Engine::BytesOf(int slot) {
  const auto& offset = program_->slots[slot].bytes;
  return offset ? &memory_[*offset] : nullptr;
}

void Engine::LoadPlanes(int slot) {
  if (FloatsOf(slot)) ExpandBits(planes_, program_->slots[slot].stride, FloatsOf(slot));
  if (BytesOf(slot)) ExpandBits(planes_, program_->slots[slot].stride, BytesOf(slot));
}

void Engine::RunLayer(int index, int count) {
  const core::KernelPath path = program_->path;
  const Program::Layer& layer = program_->layers[index];
  const Program::Slot& from = program_->slots[layer.input];
  const Program::Slot& to = program_->slots[index + 1];
  const int64_t in_size = int64_t{from.points} * from.stride;
  const int64_t rows = int64_t{count} * to.points;
  const float* in = FloatsOf(layer.input);
  float* out = FloatsOf(index + 1);

  switch (layer.kind) {
    case Plan::Kind::kConvolution:
      RunConvolution(index, count);
      break;
    case Plan::Kind::kFirstPlanes:
      return LoadPlanes(index + 1);
    case Plan::Kind::kPlaneMeans:
      RunPlaneMeans(index, count);
      break;
    case Plan::Kind::kDense:
      Multiply(path, {in, from.stride, 1, layer.matrix.data(), out, rows, to.stride, from.channels,
                      layer.bias.data()});
      break;
    case Plan::Kind::kPick:
      for (int i = 0; i < count; ++i) {
        float* end = std::transform(layer.picks.begin(), layer.picks.end(), out + i * to.stride,
                                    [&](int pick) { return in[i * in_size + pick]; });
        std::fill_n(end, to.stride - to.channels, 0.0F);
      }
      break;
    case Plan::Kind::kConcat: {
      const Program::Slot& rest = program_->slots[*layer.other];
      std::fill_n(out, rows * to.stride, 0.0F);
      for (int64_t i = 0; i < count; ++i) {
        float* middle = std::copy_n(in + i * in_size, from.channels, out + i * to.stride);
        std::copy_n(FloatsOf(*layer.other) + i * rest.stride, rest.channels, middle);
      }
      break;
    }
    case Plan::Kind::kLookup:
      for (int64_t i = 0; i < count; ++i) {
        LookUpRows(layer.matrix, in + i * in_size, to, out + i * to.points * to.stride);
      }
      break;
    case Plan::Kind::kMean:
      RunMean(index, count);
      break;
    case Plan::Kind::kCopy:
      std::copy_n(in, rows * to.stride, out);
      break;
    case Plan::Kind::kAdd:
    case Plan::Kind::kMultiply:
      RunArithmetic(index, count);
  }
  if (layer.activation && !layer.activates_in_kernel()) {
    MapElements(path, *layer.activation, out, out, out, rows * to.stride, out);
  }
  if (to.bytes && !layer.int8) {
    core::RoundToBytes(path, {out, to.inverse_steps.data()}, to.stride, rows * to.stride,
                       BytesOf(index + 1));
  }
  if (observer_) observer_(index + 1, std::span(out, rows * to.stride));
}

void Engine::RunPlaneMeans(int index, int count) {
  const Program::Slot& to = program_->slots[index + 1];
  const size_t points = program_->input.points();
  float* out = FloatsOf(index + 1);
  std::fill_n(out, count * to.stride, 0.0F);
  for (int i = 0; i < count; ++i, out += to.stride) {
    const std::span position = planes_.subspan(i * points, points);
    go::PlaneBits anywhere = 0;
    go::PlaneBits everywhere = ~anywhere;
    for (const go::PlaneBits bits : position) {
      anywhere |= bits;
      everywhere &= bits;
    }
    for (int plane = 0; plane < to.channels; ++plane) {
      out[plane] = static_cast<float>(everywhere >> plane & 1);
      if (((anywhere ^ everywhere) >> plane & 1) == 0) continue;
      go::PlaneBits set = 0;
      for (const go::PlaneBits bits : position) set += bits >> plane & 1;
      out[plane] = static_cast<float>(set) / static_cast<float>(points);
    }
  }
}

void Engine::RunMean(int index, int count) {
  const Program::Layer& layer = program_->layers[index];
  const Program::Slot& from = program_->slots[layer.input];
  const int64_t size = int64_t{from.points} * from.stride;
  for (int64_t i = 0; i < count; ++i) {
    const core::ChannelOperand image = {FloatsOf(layer.input) + i * size, zeros_.data()};
    SumChannels(program_->path, image, image, from.stride, size, sums_.data());
    std::transform(sums_.data(), sums_.data() + from.stride, FloatsOf(index + 1) + i * from.stride,
                   [&](float sum) { return sum / static_cast<float>(from.points); });
  }
}

void Engine::RunArithmetic(int index, int count) {
  const Program::Layer& layer = program_->layers[index];
  const Program::Slot& to = program_->slots[index + 1];
  const bool adds = layer.kind == Plan::Kind::kAdd;
  const int64_t size = int64_t{to.points} * to.stride;
  const float* in = FloatsOf(layer.input);
  const float* other = FloatsOf(*layer.other);
  float* out = FloatsOf(index + 1);
  if (program_->slots[*layer.other].points == to.points) {
    return MapElements(program_->path, adds ? core::Elementwise::kAdd : core::Elementwise::kMul, in,
                       other, other, count * size, out);
  }
  for (int64_t i = 0; i < count; ++i, other += to.stride) {
    CombineChannels(program_->path, {in + i * size, adds ? ones_.data() : other}, {},
                    adds ? other : zeros_.data(), to.stride, size, out + i * size);
  }
}

void Engine::RunConvolution(int index, int count) {
  const Program::Layer& layer = program_->layers[index];
  const core::Images images = {count, program_->input.board_size, program_->input.board_size};
  const core::Epilogue epilogue = {layer.bias.data(),
                                   layer.other ? FloatsOf(*layer.other) : nullptr,
                                   layer.activation == core::Elementwise::kRelu};
  if (layer.int8) {
    ConvolveInt8(
        program_->path, *layer.int8, images, BytesOf(layer.input), epilogue,
        {FloatsOf(index + 1), BytesOf(index + 1), program_->slots[index + 1].inverse_steps.data()});
  } else if (layer.int16) {
    ConvolveInt16(*layer.int16, images, FloatsOf(layer.input), epilogue, FloatsOf(index + 1));
  } else {
    ConvolveWinograd(program_->path, *layer.winograd, images, FloatsOf(layer.input), epilogue,
                     FloatsOf(index + 1));
  }
}

}  // namespace kifumill::net
