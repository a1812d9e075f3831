#include "net/backends/quantization.h"

#include <cmath>

#include "base/random.h"
#include "net/backends/engine.h"

namespace kifumill::net {
namespace {

struct Sample {
  std::vector<go::PlaneBits> planes;
  std::vector<float> logits;
  std::vector<float> values;
};

// Plays until the board is full. On a large board one evaluation serves several moves, which keeps
// the number of evaluations the same.
Sample PlayGames(Engine& engine, int games, uint64_t seed) {
  constexpr int kEvaluationsPerGame = 96;
  const go::InputFormat input = engine.input_format();
  const int moves_per_evaluation = std::max(1, input.points() / 80) | 1;
  Random random(seed);
  std::vector<go::Position> positions(games, go::Position(input.board_size));
  const size_t total = size_t{kEvaluationsPerGame} * games;
  Sample sample = {std::vector<go::PlaneBits>(total * input.points()),
                   std::vector<float>(total * input.moves()), std::vector<float>(total)};
  for (size_t first = 0; first < total; first += games) {
    const auto planes = std::span(sample.planes).subspan(first * input.points());
    const auto logits = std::span(sample.logits).subspan(first * input.moves());
    for (int i = 0; i < games; ++i) {
      if (positions[i].game_over()) positions[i] = go::Position(input.board_size);
      ComputePlanes(positions[i], input.features, planes.subspan(i * input.points()));
    }
    engine.Evaluate(planes, logits, std::span(sample.values).subspan(first, games));
    for (int i = 0; i < games * moves_per_evaluation; ++i) {
      go::Position& position = positions[i % games];
      position.Play(DrawMove(position, logits.subspan(i % games * input.moves()), random));
    }
  }
  return sample;
}

ByteSteps Calibrate(const Plan& plan, const std::shared_ptr<const Program>& fp32) {
  const auto is_planes = [&](size_t slot) {
    return slot == 0 || plan.layers[slot - 1].kind == Plan::Kind::kFirstPlanes;
  };
  ByteSteps steps(plan.slots.size());
  for (const Plan::Layer& layer : plan.layers) {
    const bool non_negative = is_planes(layer.input) ||
                              plan.layers[layer.input - 1].activation == core::Elementwise::kRelu;
    if (layer.kind == Plan::Kind::kConvolution && non_negative) {
      steps[layer.input].resize(plan.slots[layer.input].channels);
    }
  }
  Engine engine(fp32, 0);
  engine.set_observer([&](int slot, std::span<const float> floats) {
    std::vector<float>& peaks = steps[slot];
    for (size_t row = 0; !peaks.empty() && row < floats.size(); row += fp32->slots[slot].stride) {
      for (size_t c = 0; c < peaks.size(); ++c) peaks[c] = std::max(peaks[c], floats[row + c]);
    }
  });
  PlayGames(engine, /*games=*/4, /*seed=*/1);

  for (std::vector<float>& peaks : steps) {
    if (peaks.empty()) continue;
    // A channel that these games hardly woke must have room for positions that do.
    const float least = std::max(std::ranges::max(peaks) / 8, 1e-6F);
    for (float& peak : peaks) peak = std::max(peak, least) / 255;
  }
  for (size_t slot = 0; slot < steps.size(); ++slot) {
    if (is_planes(slot)) std::ranges::fill(steps[slot], 1.0F);
  }
  return steps;
}

RoundingError Compare(const std::shared_ptr<const Program>& fp32,
                      const std::shared_ptr<const Program>& quantized) {
  Engine exact(fp32, 0);
  Sample expected = PlayGames(exact, /*games=*/2, /*seed=*/2);
  Sample actual = expected;
  Engine(quantized, 0).Evaluate(actual.planes, actual.logits, actual.values);

  RoundingError error;
  const size_t moves = fp32->input.moves();
  const size_t count = expected.values.size();
  for (size_t i = 0; i < count; ++i) {
    const auto p = std::span(expected.logits).subspan(i * moves, moves);
    const auto q = std::span(actual.logits).subspan(i * moves, moves);
    go::Softmax(p);
    go::Softmax(q);
    for (size_t move = 0; move < moves; ++move) {
      error.policy_kl += p[move] * std::log((p[move] + 1e-20) / (q[move] + 1e-20)) / count;
    }
    error.value += std::abs(expected.values[i] - actual.values[i]) / count;
  }
  return error;
}

}  // namespace

QuantizedProgram QuantizeToInt8(const Plan& plan, const std::shared_ptr<const Program>& fp32) {
  const auto program = std::make_shared<const Program>(plan, fp32->path, Calibrate(plan, fp32));
  return {program, Compare(fp32, program)};
}

QuantizedProgram QuantizeToInt16(const std::shared_ptr<const Program>& fp32) {
  const auto program = std::make_shared<Program>(*fp32);
  for (Program::Layer& layer : program->layers) {
    if (layer.winograd) layer.int16.emplace(*layer.winograd);
    layer.winograd.reset();
  }
  return {program, Compare(fp32, program)};
}

}  // namespace kifumill::net
