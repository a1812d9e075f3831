#pragma once

#include "core/kernels/int8_convolution.h"
#include "core/kernels/winograd.h"
#include "core/kernels/winograd_int16.h"
#include "net/backends/plan.h"

namespace kifumill::net {

// For each slot, what one step of each channel's bytes is worth. Empty for a slot that has no
// bytes.
using ByteSteps = std::vector<std::vector<float>>;

// A plan made ready for one kernel path: weights packed, and slots given their places in memory.
// Immutable, so all threads share one.
struct Program {
  // Convolutions whose input has steps run in int8. All else runs in fp32.
  Program(const Plan& plan, core::KernelPath kernel_path, const ByteSteps& steps = {});

  struct Slot : Plan::Slot {
    int stride;  // Channels with their padding.
    // Offsets in an engine's memory, for the forms in which some layer reads the slot.
    std::optional<size_t> floats = std::nullopt;
    std::optional<size_t> bytes = std::nullopt;
    core::AlignedVector<float> inverse_steps = {};
  };

  struct Layer {
    Plan::Kind kind;
    int input;
    std::optional<int> other;
    std::optional<core::Elementwise> activation;
    core::AlignedVector<float> bias = {};
    core::AlignedVector<float> matrix = {};
    std::optional<core::WinogradFilter> winograd = std::nullopt;
    std::optional<core::Int16Filter> int16 = std::nullopt;
    std::optional<core::Int8Filter> int8 = std::nullopt;
    std::vector<int> picks = {};

    // Whether the convolution's kernel can do the activation too.
    bool activates_in_kernel() const {
      return kind == Plan::Kind::kConvolution &&
             (!activation || activation == core::Elementwise::kRelu);
    }
  };

  go::InputFormat input;
  core::KernelPath path;
  std::vector<Slot> slots;
  std::vector<Layer> layers;
  int logits;
  int value;
  std::optional<Plan::TerritorySlots> territory;
  // How many positions go through all the layers together, and the memory that they need.
  int group_size = 1;
  size_t memory_bytes = 0;
};

}  // namespace kifumill::net
