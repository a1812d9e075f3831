// Ops that make, retype and rearrange tensors.

#include <numeric>

#include "core/ops.h"
#include "core/ops/families.h"

namespace kifumill::core {
namespace {

Specs InferSame(const OpCall& call) { return {call.spec(0)}; }
Tensors PassThrough(const OpCall& call) { return {call.tensor(0)}; }
Tensors ReshapeToOutput(const OpCall& call) {
  return {call.tensor(0).Reshaped(call.outputs[0].shape)};
}
Values ReshapeGradient(const GradientCall& call) {
  return {ReshapeLike(call.dy(), call.inputs[0])};
}

Specs InferPlaceholder(const OpCall& call) {
  if (!call.attributes.contains("shape")) Fail("its rank is unknown");
  return {
      {call.attributes.Get<DType>("dtype"), call.attributes.Get<ShapeAttribute>("shape").shape}};
}

Specs InferCast(const OpCall& call) {
  const DType dtype = call.attributes.Get<DType>("DstT");
  SizeOf(dtype);
  return {{dtype, call.shape(0)}};
}

Specs InferReshape(const OpCall& call) {
  Shape shape = call.AsShape(1);
  const int64_t count = NumElements(call.shape(0));
  const auto open = std::ranges::count(shape, kUnknown);
  if (open > 1 && call.known(1)) Fail("only one dimension of {} may be -1", Format(shape));
  if (open == 1 && count != kUnknown) {
    int64_t& free = *std::ranges::find(shape, kUnknown) = 1;
    free = count / std::max<int64_t>(NumElements(shape), 1);
  }
  if (count != kUnknown && IsFullyKnown(shape) && NumElements(shape) != count) {
    Fail("cannot reshape {} to {}", Format(call.shape(0)), Format(call.AsShape(1)));
  }
  return {{call.dtype(0), shape}};
}

Specs InferSqueeze(const OpCall& call) {
  const IntList axes = call.attributes.Get("squeeze_dims", IntList());
  const Shape& input = call.shape(0);
  Shape shape;
  for (int axis = 0; axis < std::ssize(input); ++axis) {
    const auto names_it = [&](int64_t named) { return NormalizeAxis(named, input.size()) == axis; };
    if (axes.empty() ? input[axis] == 1 : std::ranges::any_of(axes, names_it)) {
      MergeSizes(input[axis], 1, "a squeezed dimension and 1");
    } else {
      shape.push_back(input[axis]);
    }
  }
  return {{call.dtype(0), shape}};
}

Specs InferBroadcastTo(const OpCall& call) {
  const TensorSpec target = {call.dtype(0), call.AsShape(1)};
  if (!target.IsCompatibleWith({target.dtype, BroadcastShapes(call.shape(0), target.shape)})) {
    Fail("cannot broadcast {} to {}", Format(call.shape(0)), Format(target.shape));
  }
  return {target};
}

IntList Permuted(const IntList& items, const IntList& permutation) {
  IntList permuted;
  for (const int64_t axis : permutation) permuted.push_back(items[axis]);
  return permuted;
}

Specs InferTranspose(const OpCall& call) {
  const Shape permutation = call.AsShape(1);
  IntList axes(call.shape(0).size());
  if (!call.known(1)) return {{call.dtype(0), Shape(axes.size(), kUnknown)}};
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(axes, permutation)) {
    Fail("{} is no order of the axes of {}", Format(permutation), Format(call.shape(0)));
  }
  return {{call.dtype(0), Permuted(call.shape(0), permutation)}};
}

Tensors ComputeTranspose(const OpCall& call) {
  Tensor result = call.NewOutput();
  const IntList strides = Permuted(RowMajorStrides(call.shape(0)), call.AsShape(1));
  VisitType(result.dtype(), [&]<typename T>(T) {
    const T* in = call.tensor(0).data<T>();
    T* out = result.mutable_data<T>();
    ForEachStrided(result.shape(), strides, [&](int64_t to, int64_t from) { out[to] = in[from]; });
  });
  return {result};
}

Values TransposeGradient(const GradientCall& call) {
  const IntList permutation = call.inputs[1].tensor().Integers();
  IntList inverse(permutation.size());
  for (size_t axis = 0; axis < inverse.size(); ++axis) inverse[permutation[axis]] = axis;
  return {Transpose(call.dy(), inverse)};
}

// The spec of the first `count` inputs joined along `axis`, which they have or, if `is_new`, get.
TensorSpec JoinedSpec(const OpCall& call, size_t count, int axis, bool is_new) {
  Shape joined;
  for (size_t i = 0; i < count; ++i) {
    if (call.shape(i).size() != call.shape(0).size()) Fail("the pieces differ in rank");
    Shape piece = call.shape(i);
    if (is_new) piece.insert(piece.begin() + axis, 1);
    if (i == 0) joined = piece;
    for (int d = 0; i > 0 && d < std::ssize(piece); ++d) {
      const bool unknown = joined[d] == kUnknown || piece[d] == kUnknown;
      joined[d] = d != axis ? MergeSizes(joined[d], piece[d], "the pieces' dimensions")
                  : unknown ? kUnknown
                            : joined[d] + piece[d];
    }
  }
  return {call.dtype(0), joined};
}

int ConcatAxis(const OpCall& call) {
  return call.AsAxis(call.inputs.size() - 1, call.shape(0).size());
}

Tensors ComputeConcat(const OpCall& call) {
  Tensors pieces;
  for (size_t i = 0; i + 1 < call.inputs.size(); ++i) pieces.push_back(call.tensor(i));
  return {ConcatTensors(pieces, ConcatAxis(call))};
}

Values ConcatGradient(const GradientCall& call) {
  const int axis = NormalizeAxis(call.inputs.back().tensor().Integers()[0], call.dy().rank());
  Values sizes;
  for (size_t i = 0; i + 1 < call.inputs.size(); ++i) {
    sizes.push_back(Gather(ShapeOf(call.inputs[i]), axis));
  }
  Values pieces =
      Apply("SplitV", {call.dy(), Stack(sizes), axis}, {{"num_split", std::ssize(sizes)}});
  for (size_t i = 0; i < pieces.size(); ++i) pieces[i] = ReshapeLike(pieces[i], call.inputs[i]);
  return pieces;
}

int PackAxis(const Attributes& attributes, size_t piece_rank) {
  return NormalizeAxis(attributes.Get("axis", int64_t{0}), piece_rank + 1);
}

Specs InferPack(const OpCall& call) {
  const int axis = PackAxis(call.attributes, call.shape(0).size());
  return {JoinedSpec(call, call.inputs.size(), axis, true)};
}

Tensors ComputePack(const OpCall& call) {
  const int axis = PackAxis(call.attributes, call.shape(0).size());
  Shape shape = call.outputs[0].shape;
  shape[axis] = 1;
  Tensors pieces;
  for (const Operand& input : call.inputs) pieces.push_back(input.value->Reshaped(shape));
  return {ConcatTensors(pieces, axis)};
}

Values PackGradient(const GradientCall& call) {
  const int axis = PackAxis(call.attributes, call.inputs[0].rank());
  Values pieces;
  for (int i = 0; i < std::ssize(call.inputs); ++i) pieces.push_back(Gather(call.dy(), i, axis));
  return pieces;
}

int64_t NumPieces(const OpCall& call) {
  constexpr int64_t kMaxPieces = 4096;
  const int64_t count = call.attributes.Get<int64_t>("num_split");
  if (count < 1 || count > kMaxPieces) Fail("{} pieces are not from 1 to {}", count, kMaxPieces);
  return count;
}

Specs PieceSpecs(const TensorSpec& whole, int axis, const IntList& sizes) {
  Specs pieces(sizes.size(), whole);
  int64_t total = 0;
  for (size_t i = 0; i < sizes.size(); ++i) {
    pieces[i].shape[axis] = sizes[i];
    NumElements(pieces[i].shape);
    total = total == kUnknown || sizes[i] == kUnknown ? kUnknown : total + sizes[i];
  }
  MergeSizes(whole.shape[axis], total, "the axis and the sum of the pieces");
  return pieces;
}

Specs InferSplit(const OpCall& call) {
  const int axis = call.AsAxis(0, call.shape(1).size());
  const int64_t size = call.shape(1)[axis];
  const int64_t count = NumPieces(call);
  return PieceSpecs(call.spec(1), axis, IntList(count, size == kUnknown ? kUnknown : size / count));
}

Specs InferSplitV(const OpCall& call) {
  const int64_t count = NumPieces(call);
  const IntList sizes = call.known(1) ? call.tensor(1).Integers() : IntList(count, kUnknown);
  MergeSizes(count, std::ssize(sizes), "the numbers of pieces and sizes");
  return PieceSpecs(call.spec(0), call.AsAxis(2, call.shape(0).size()), sizes);
}

template <int kInput, int kAxis>
Tensors ComputeSplit(const OpCall& call) {
  const int axis = call.AsAxis(kAxis, call.shape(kInput).size());
  IntList sizes;
  for (const TensorSpec& piece : call.outputs) sizes.push_back(piece.shape[axis]);
  return SplitTensor(call.tensor(kInput), axis, sizes);
}

template <int kInput, int kAxis>
Values SplitGradient(const GradientCall& call) {
  Values pieces = call.upstream;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (!pieces[i].has_value()) pieces[i] = ZerosLike(call.outputs[i]);
  }
  Values gradients(kInput + 1);
  gradients[kInput] = Concat(pieces, call.inputs[kAxis].tensor().scalar<int32_t>());
  return gradients;
}

}  // namespace

std::vector<OpDef> ArrayOps() {
  using Call = const OpCall&;
  using Back = const GradientCall&;
  return {
      {"Placeholder", "", "output", InferPlaceholder,
       [](Call) -> Tensors { Fail("it was not fed"); }},
      {"Const", "", "output",
       [](Call c) { return Specs{c.attributes.Get<Tensor>("value").spec()}; },
       [](Call c) { return Tensors{c.attributes.Get<Tensor>("value")}; }},
      {"NoOp", "", "", [](Call) { return Specs(); }, [](Call) { return Tensors(); }},
      {"Identity", "input:T", "output", InferSame, PassThrough,
       [](Back b) { return Values{b.dy()}; }},
      {"StopGradient", "input:T", "output", InferSame, PassThrough, [](Back) { return Values(); }},
      {"Cast", "x:SrcT", "y", InferCast,
       [](Call c) { return Tensors{c.tensor(0).CastTo(c.outputs[0].dtype)}; },
       [](Back b) { return Values{b.dy()}; }},
      {"Shape", "input:T", "output",
       [](Call c) {
         return Specs{{c.attributes.Get("out_type", DType::kInt32), {std::ssize(c.shape(0))}}};
       },
       [](Call c) { return Tensors{Tensor::Vector(c.shape(0)).CastTo(c.outputs[0].dtype)}; }},
      {"Reshape", "tensor:T shape:Tshape", "output", InferReshape, ReshapeToOutput,
       ReshapeGradient},
      {"Squeeze", "input:T", "output", InferSqueeze, ReshapeToOutput, ReshapeGradient},
      {"BroadcastTo", "input:T shape:Tidx", "output", InferBroadcastTo,
       [](Call c) { return Tensors{BroadcastTensor(c.tensor(0), c.outputs[0].shape)}; },
       [](Back b) { return Values{SumLike(b.dy(), b.inputs[0])}; }},
      {"Transpose", "x:T perm:Tperm", "y", InferTranspose, ComputeTranspose, TransposeGradient},
      {"ConcatV2", "values*:T axis:Tidx", "output",
       [](Call c) { return Specs{JoinedSpec(c, c.inputs.size() - 1, ConcatAxis(c), false)}; },
       ComputeConcat, ConcatGradient},
      {"Pack", "values*:T", "output", InferPack, ComputePack, PackGradient},
      {"Split", "split_dim value:T", "output", InferSplit, ComputeSplit<1, 0>, SplitGradient<1, 0>},
      {"SplitV", "value:T size_splits:Tlen split_dim", "output", InferSplitV, ComputeSplit<0, 2>,
       SplitGradient<0, 2>},
  };
}

}  // namespace kifumill::core
