#include "core/graphs/elementwise_program.h"

#include "core/device.h"
#include "core/kernels/aligned_vector.h"

namespace kifumill::core {
namespace {

constexpr int64_t kBlockElements = 512;
constexpr int64_t kTaskElements = 64 * kBlockElements;

// An input or a result. It is used where it lies if it is a whole tensor of floats, and otherwise
// through a block of scratch memory.
struct Register {
  float* floats = nullptr;
  bool* truths = nullptr;
  std::optional<float> scalar = std::nullopt;
};

Register RegisterFor(Tensor& tensor) {
  if (tensor.dtype() == DType::kBool) return {.truths = tensor.mutable_data<bool>()};
  return {.floats = tensor.mutable_data()};
}

}  // namespace

std::vector<Tensor> ElementwiseProgram::Run(const std::vector<Tensor>& inputs,
                                            const Shape& shape) const {
  std::vector<Register> registers;
  registers.reserve(inputs.size() + instructions.size());
  for (Tensor input : inputs) {
    registers.push_back(input.size() == 1
                            ? Register{.scalar = input.CastTo(DType::kFloat32).scalar()}
                            : RegisterFor(input));
  }
  std::vector<Tensor> outputs;
  for (const Instruction& instruction : instructions) {
    if (instruction.output) outputs.push_back(Tensor::Uninitialized({*instruction.output, shape}));
    registers.push_back(instruction.output ? RegisterFor(outputs.back()) : Register());
  }

  const Device& device = CurrentDevice();
  device.ForEachRange(NumElements(shape), kTaskElements, [&](int64_t begin, int64_t end) {
    thread_local AlignedVector<float> scratch;
    scratch.resize(std::max(scratch.size(), registers.size() * kBlockElements));
    int64_t at = begin;
    const auto block = [&](size_t i) {
      return registers[i].floats ? registers[i].floats + at : &scratch[i * kBlockElements];
    };
    for (; at < end; at += kBlockElements) {
      const int64_t count = std::min(kBlockElements, end - at);
      size_t i = 0;
      for (; i < inputs.size(); ++i) {
        if (registers[i].scalar && at == begin) std::fill_n(block(i), count, *registers[i].scalar);
        if (registers[i].truths != nullptr) std::copy_n(registers[i].truths + at, count, block(i));
      }
      for (const auto& [op, operands, output] : instructions) {
        MapElements(device.path, op, block(operands[0]), block(operands[1]), block(operands[2]),
                    count, block(i));
        if (registers[i].truths != nullptr) std::copy_n(block(i), count, registers[i].truths + at);
        ++i;
      }
    }
  });
  return outputs;
}

}  // namespace kifumill::core
