#pragma once

#include <array>
#include <optional>

#include "core/ops/op.h"

namespace kifumill::core {

// A chain of element-wise ops on floats, run over a block of elements at a time. What passes from
// one op to the next thus stays in the L1 cache, and never becomes a tensor.
struct ElementwiseProgram {
  struct Instruction {
    Elementwise op;
    // Numbers the program's inputs first, then the instructions' results.
    std::array<int, 3> operands;
    // If set, the result is an output too, as float32 or bool.
    std::optional<DType> output;
  };

  // Each input is float32 or bool, and has one element or as many as `shape`.
  Tensors Run(std::span<const Operand> inputs, const Shape& shape) const;

  std::vector<Instruction> instructions;
};

}  // namespace kifumill::core
