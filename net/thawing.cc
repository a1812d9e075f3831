#include "net/thawing.h"

#include "core/ops.h"
#include "net/backends/plan.h"
#include "net/first_layer.h"

namespace kifumill::net {
namespace {

using Kind = Plan::Kind;

// A model's layers that have learnt weights, in the order in which the network makes them.
struct Parts {
  struct Linear {
    int64_t inputs;
    int64_t outputs;
    std::vector<float> weights;
    std::vector<float> bias;
  };
  std::vector<Linear> convolutions;  // The 3x3 ones, and then the heads' of 1x1.
  std::vector<Linear> of_means;      // The dense layers on the mean of a block's input.
  std::vector<Linear> dense;         // All others.
  std::vector<float> pattern_table;
  int blocks = 0;
  bool squeezes = false;
  bool swish = false;
  bool pooling = false;
  bool reads_mover = false;
};

// The first layer of a network with a pattern table, which ends in `last`: the sum of a 1x1
// convolution and a row, and then what freezing has left of any batch norm, a factor and an offset
// for each channel. Those are folded in here.
void ReadPatternLayer(const Plan& plan, const Plan::Layer& last, Parts& parts) {
  const auto require = [](bool holds) {
    if (!holds) Fail("its pattern table is not in a first layer like ours");
  };
  const auto source = [&](int slot) -> const Plan::Layer& {
    require(slot > 0);
    return plan.layers[slot - 1];
  };
  const bool is_scaled = last.kind == Kind::kDense;
  const Plan::Layer& sum = is_scaled ? source(last.input) : last;
  const Plan::Layer* product = &source(sum.input);
  const Plan::Layer* lookup = &source(sum.other.value_or(0));
  if (product->kind == Kind::kLookup) std::swap(product, lookup);
  require(sum.kind == Kind::kAdd && product->kind == Kind::kDense && lookup->kind == Kind::kLookup);

  Parts::Linear convolution = {plan.slots[product->input].channels, std::ssize(product->bias),
                               product->weights, product->bias};
  parts.pattern_table = lookup->weights;
  if (is_scaled) {
    const size_t width = convolution.bias.size();
    require(last.bias.size() == width);
    for (size_t i = 0; i < last.weights.size(); ++i)
      require(i % (width + 1) == 0 || last.weights[i] == 0);
    for (auto* rows : {&convolution.weights, &convolution.bias, &parts.pattern_table}) {
      for (size_t i = 0; i < rows->size(); ++i) (*rows)[i] *= last.weights[i % width * (width + 1)];
    }
    for (size_t i = 0; i < width; ++i) convolution.bias[i] += last.bias[i];
  }
  parts.convolutions.push_back(std::move(convolution));
}

Parts PartsOf(const Model& model) {
  if (!model.obstacle.empty()) Fail("it is no network of ours: {}", model.obstacle);
  const Plan plan = MakePlan(model);
  Parts parts;
  // By slot: whether it is of the trunk's making, and not just worked out from the planes.
  std::vector<bool> is_learnt = {false};
  int full_convolutions = 0;
  bool is_in_pattern_layer = false;
  for (size_t i = 0; i < plan.layers.size(); ++i) {
    const Plan::Layer& layer = plan.layers[i];
    const Plan::Slot from = plan.slots[layer.input];
    const Parts::Linear linear = {from.channels, plan.slots[i + 1].channels, layer.weights,
                                  layer.bias};
    is_learnt.push_back(layer.kind == Kind::kConvolution || is_learnt[layer.input] ||
                        (layer.other && is_learnt[*layer.other]));
    parts.swish |= layer.activation == core::Elementwise::kSwish;
    is_in_pattern_layer |= layer.kind == Kind::kLookup;
    if (is_in_pattern_layer && layer.activation) {
      ReadPatternLayer(plan, layer, parts);
      is_in_pattern_layer = false;
      is_learnt.back() = true;
      ++full_convolutions;
      continue;
    }
    parts.pooling |= layer.kind == Kind::kConcat;
    parts.reads_mover |=
        layer.kind == Kind::kMultiply && is_learnt[layer.input] != is_learnt[*layer.other];
    parts.squeezes |= layer.kind == Kind::kMultiply && from.points > 1 && is_learnt[*layer.other];
    full_convolutions += layer.kind == Kind::kConvolution;
    if (layer.weights.empty() || !is_learnt.back()) continue;

    // A score's sum and its factors are no weights.
    const auto is_one = [](float weight) { return weight == 1; };
    if (linear.outputs == 1 && (linear.inputs == 1 || std::ranges::all_of(layer.weights, is_one)))
      continue;
    const bool is_in_block = full_convolutions % 2 == 0;
    (from.points > 1 ? parts.convolutions
     : is_in_block   ? parts.of_means
                     : parts.dense)
        .push_back(linear);
  }
  parts.blocks = full_convolutions / 2;
  const int64_t expected_dense = (parts.squeezes ? 2 * parts.blocks : 0) + (parts.pooling ? 2 : 3);
  if (full_convolutions % 2 == 0 || std::ssize(parts.dense) != expected_dense ||
      std::ssize(parts.convolutions) != full_convolutions + (parts.pooling ? 1 : 2) ||
      std::ssize(parts.of_means) != (parts.pooling ? parts.blocks / 2 : 0)) {
    Fail("its layers are not those of Minigo's network or the pooling one");
  }
  return parts;
}

class Filler {
 public:
  explicit Filler(core::VariableStore& store) : store_(store) {}

  void Convolution(int index, const Parts::Linear& from) {
    const std::string name = LayerName("conv2d", index) + "/kernel";
    SetConvolution(store_, index, Fitted(name, from.weights), core::Tensor::Vector(from.bias));
  }
  void Dense(const std::string& layer, const Parts::Linear& from) {
    Set(layer + "/kernel", from.weights);
    Set(layer + "/bias", from.bias);
  }
  void Set(std::string_view name, const std::vector<float>& values) {
    store_.Get(name).Assign(Fitted(name, values));
  }
  void Zero(const std::string& name) { store_.Get(name).Assign(ZerosLike(store_.Get(name))); }

 private:
  core::Tensor Fitted(std::string_view name, const std::vector<float>& values) const {
    const core::Shape shape = store_.Get(name).shape();
    if (core::NumElements(shape) != std::ssize(values))
      Fail("it has no weights that fit \"{}\"", name);
    return core::Tensor::Of(shape, values);
  }

  core::VariableStore& store_;
};

void FillPoolingHeads(Parts& parts, bool gains_score, Filler& filler) {
  Parts::Linear& hidden = parts.dense.end()[-2];
  Parts::Linear& global = parts.dense.back();
  if (gains_score) {
    // The score is a further input, and the output that was the lead now says what a point is
    // worth.
    hidden.weights.resize(hidden.weights.size() + hidden.outputs);
    for (size_t i = 2; i < global.weights.size(); i += 3) global.weights[i] = 0;
    global.bias.back() = 0;
  }
  filler.Set("heads/conv2d/kernel", parts.convolutions.back().weights);
  filler.Dense("heads/dense", hidden);
  filler.Dense("heads/dense_1", global);
}

}  // namespace

Architecture ThawedArchitecture(const Model& model, int board_size, go::FeatureSet wanted) {
  const Parts parts = PartsOf(model);
  const bool gains_komi = model.input.features == go::FeatureSet::kTactics && IsForAnyGame(wanted);
  const bool keeps_heads = parts.pooling || (board_size == model.input.board_size && !gains_komi);
  const auto width = static_cast<int>(parts.convolutions[0].outputs);
  return {.input = {board_size, gains_komi ? wanted : model.input.features},
          .layout = model.layout,
          .trunk_layers = parts.blocks,
          .conv_width = width,
          .fc_width = static_cast<int>(parts.dense.back().inputs),
          .se_width = parts.squeezes ? static_cast<int>(parts.dense[0].outputs) : 0,
          .se_bias = parts.squeezes && parts.dense[1].outputs > width,
          .swish = parts.swish,
          .value_for_mover = parts.reads_mover || !keeps_heads,
          .pooling = parts.pooling || !keeps_heads,
          .pattern_embedding = !parts.pattern_table.empty(),
          .batch_norm = false};
}

Network Thaw(const Model& model, const Architecture& architecture, uint64_t seed,
             core::Partitioner partitioner) {
  Parts parts = PartsOf(model);
  Network network(architecture, seed, partitioner);
  // For a model that does not say: about an hour of `run`.
  constexpr int64_t kUsualSteps = 100'000;
  const int64_t step = std::clamp<int64_t>(model.step.value_or(kUsualSteps), 0, int64_t{1} << 40);
  network.store().GlobalStep().Assign(core::Tensor::Scalar(step));
  Filler filler(network.store());
  const bool keeps_minigo_heads = !architecture.pooling;
  const int convolutions = 1 + 2 * parts.blocks + (keeps_minigo_heads ? 2 : 0);
  for (int i = 0; i < convolutions; ++i) filler.Convolution(i, parts.convolutions[i]);
  if (architecture.pattern_embedding) filler.Set(kPatternTableName, parts.pattern_table);
  const int dense = (parts.squeezes ? 2 * parts.blocks : 0) + (keeps_minigo_heads ? 3 : 0);
  for (int i = 0; i < dense; ++i) filler.Dense(LayerName("dense", i), parts.dense[i]);

  for (int i = 0; architecture.pooling && i < parts.blocks / 2; ++i) {
    const std::string layer = LayerName("pooling", i) + "/dense";
    parts.pooling ? filler.Dense(layer, parts.of_means[i]) : filler.Zero(layer + "/kernel");
  }
  if (parts.pooling)
    FillPoolingHeads(parts, architecture.scores() && !model.predicts_territory(), filler);
  if (architecture.scores()) network.set_experience({.boards = model.trained_boards()});
  return network;
}

}  // namespace kifumill::net
