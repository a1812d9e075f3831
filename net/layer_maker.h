#pragma once

#include "core/variable_store.h"
#include "net/architecture.h"

namespace kifumill::net {

enum class Mode {
  kInference,
  kTraining,  // Batch norm uses the batch's statistics, and updates its moving ones.
};

// As TensorFlow numbers layers: "conv2d", "conv2d_1", and so on.
std::string LayerName(std::string_view kind, int index);

// [batch, channels] as [batch, 1, 1, channels], to stand for each point.
core::Value ForEachPoint(const core::Value& x);

// The variable that scales the channels of convolution number `index`.
std::string GainName(const Architecture& architecture, int index);
// Makes standardized convolution number `index` compute with this filter and bias.
void SetConvolution(core::VariableStore& store, int index, const core::Tensor& filter,
                    const core::Tensor& bias);

// Makes layers whose variables are numbered by kind, as they are in Minigo.
class LayerMaker {
 public:
  LayerMaker(core::VariableScope scope, const Architecture& architecture, Mode mode)
      : scope_(std::move(scope)), architecture_(architecture), mode_(mode) {}

  const Architecture& architecture() const { return architecture_; }
  const core::VariableScope& scope() const { return scope_; }
  // Layers in a scope of their own, which take no numbers from these.
  LayerMaker Sub(std::string_view name) const { return {scope_.Sub(name), architecture_, mode_}; }

  core::Value Activate(const core::Value& x) const;
  core::Value Dense(const core::Value& x, int64_t width);
  // Without a bias.
  core::Value Convolve(const core::Value& x, int64_t size, int64_t width);
  // Batch norm.
  core::Value Normalize(const core::Value& x, bool scaled = true);
  // A convolution and its batch norm or, in a network without that, a standardized one with a bias.
  // `gain` is then the length that each of its filters has at first.
  core::Value ConvolveAndNormalize(const core::Value& x, int64_t size, int64_t width, float gain,
                                   bool scaled = true);

 private:
  core::VariableScope Next(const std::string& kind);

  core::VariableScope scope_;
  const Architecture& architecture_;
  Mode mode_;
  std::map<std::string, int> counts_;
};

}  // namespace kifumill::net
