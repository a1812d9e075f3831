#include "core/ops/op.h"

#include "base/text.h"
#include "core/ops/families.h"

namespace kifumill::core {

const Shape& OpCall::FloatShape(size_t i, size_t rank) const {
  if (dtype(i) != DType::kFloat32 || shape(i).size() != rank) {
    Fail("input {} must be float32 of rank {}, not {}", i, rank, Format(spec(i)));
  }
  return shape(i);
}

const Tensor& OpCall::tensor(size_t i) const {
  if (!known(i)) Fail("input {} must be a constant", i);
  return *inputs[i].value;
}

Shape OpCall::AsShape(size_t i) const {
  if (!IsInteger(dtype(i)) || shape(i).size() != 1 || shape(i)[0] < 0 ||
      shape(i)[0] > static_cast<int64_t>(kMaxRank)) {
    Fail("input {} must be a vector of up to {} integers, not {}", i, kMaxRank, Format(spec(i)));
  }
  if (known(i)) return tensor(i).Integers();
  return inputs[i].shape_of ? *inputs[i].shape_of : Shape(shape(i)[0], kUnknown);
}

int OpCall::AsAxis(size_t i, size_t rank) const {
  if (tensor(i).size() != 1) Fail("input {} must be one axis, not {}", i, Format(spec(i)));
  return NormalizeAxis(tensor(i).Integers()[0], rank);
}

std::vector<OpDef::Argument> OpDef::Arguments(size_t count) const {
  const std::vector<std::string_view> words = kifumill::Split(inputs, " ");
  std::vector<Argument> arguments;
  for (const std::string_view word : words) {
    const size_t colon = word.find(':');
    const Argument argument = {word.substr(0, word.find_first_of("*:")),
                               colon == std::string_view::npos ? "" : word.substr(colon + 1),
                               word.find('*') != std::string_view::npos};
    // A list with a type attribute needs a member to give the type.
    const int64_t least = !argument.in_list || !argument.type_attribute.empty();
    const int64_t members = static_cast<int64_t>(count) - std::ssize(words) + 1;
    arguments.insert(arguments.end(), argument.in_list ? std::max(members, least) : 1, argument);
  }
  if (arguments.size() != count) Fail("{} inputs do not fit ({})", count, inputs);
  return arguments;
}

Specs OpDef::Infer(std::span<const Operand> operands, const Attributes& attributes) const {
  const std::vector<Argument> arguments = Arguments(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::string_view type = arguments[i].type_attribute;
    if (type.empty()) continue;
    const auto first = std::ranges::find(arguments, type, &Argument::type_attribute);
    const TensorSpec& model = *operands[first - arguments.begin()].spec;
    const TensorSpec& spec = *operands[i].spec;
    if (spec.dtype == DType::kResource && name != "Identity") {
      Fail("input {} is a variable that was not read", i);
    }
    if (spec.dtype != model.dtype) Fail("{} and {} differ in type", Format(model), Format(spec));
  }
  Specs specs = infer({operands, attributes});
  for (const TensorSpec& spec : specs) NumElements(spec.shape);
  return specs;
}

Tensors OpDef::Run(const Tensors& tensors, const Attributes& attributes) const {
  std::vector<Operand> operands;
  operands.reserve(tensors.size());
  for (const Tensor& tensor : tensors) operands.push_back({&tensor.spec(), &tensor});
  return compute({operands, attributes, Infer(operands, attributes)});
}

const OpDef* FindOp(std::string_view name) {
  static const auto kOps = [] {
    std::map<std::string_view, OpDef> ops;
    for (const auto& family :
         {ArrayOps(), ControlOps(), ConvolutionOps(), ElementwiseOps(), IndexingOps(), MatrixOps(),
          NormalizationOps(), ReductionOps(), VariableOps()}) {
      for (const OpDef& op : family) ops.emplace(op.name, op);
    }
    return ops;
  }();
  const auto found = kOps.find(name);
  return found == kOps.end() ? nullptr : &found->second;
}

int64_t MergeSizes(int64_t a, int64_t b, std::string_view what) {
  if (a != b && a != kUnknown && b != kUnknown) Fail("{} differ: {} and {}", what, a, b);
  return a == kUnknown ? b : a;
}

}  // namespace kifumill::core
