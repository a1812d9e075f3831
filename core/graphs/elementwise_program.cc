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

// An input's register is never written.
Register RegisterFor(const Tensor& tensor) {
  if (tensor.dtype() == DType::kBool) return {.truths = const_cast<bool*>(tensor.data<bool>())};
  return {.floats = const_cast<float*>(tensor.data())};
}

// An input that the first of `rest` reads and may overwrite, since none of the others reads it.
const Tensor* Overwritable(std::span<const Operand> inputs,
                           std::span<const ElementwiseProgram::Instruction> rest,
                           const TensorSpec& result) {
  for (const int i : rest[0].operands) {
    if (i >= std::ssize(inputs) || !inputs[i].expendable || *inputs[i].spec != result) continue;
    const auto reads = [&](const auto& later) { return std::ranges::count(later.operands, i) > 0; };
    if (std::ranges::none_of(rest.subspan(1), reads)) return inputs[i].value;
  }
  return nullptr;
}

}  // namespace

Tensors ElementwiseProgram::Run(std::span<const Operand> inputs, const Shape& shape) const {
  std::vector<Register> registers;
  registers.reserve(inputs.size() + instructions.size());
  for (const Operand& input : inputs) {
    const Tensor& tensor = *input.value;
    registers.push_back(tensor.size() == 1
                            ? Register{.scalar = tensor.CastTo(DType::kFloat32).scalar()}
                            : RegisterFor(tensor));
  }
  Tensors outputs;
  for (std::span rest = instructions; !rest.empty(); rest = rest.subspan(1)) {
    if (const std::optional<DType> dtype = rest[0].output) {
      const TensorSpec spec = {*dtype, shape};
      const Tensor* used = Overwritable(inputs, rest, spec);
      outputs.push_back(used ? *used : Tensor::Uninitialized(spec));
    }
    registers.push_back(rest[0].output ? RegisterFor(outputs.back()) : Register());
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
