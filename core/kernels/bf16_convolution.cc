// Convolutions in bfloat16, by oneDNN, which uses AMX where there is one. Winograd's transforms
// would magnify the rounding too much, so these are direct.
//
// Tensors stay float and NHWC. Callers pass a few images at a time, so that the rounded copies are
// still in the L2 cache when they are multiplied.

#include "core/kernels/bf16_convolution.h"

#include <map>
#include <tuple>

#include <oneapi/dnnl/dnnl.hpp>

// oneDNN's threads are OpenMP's. This is all that we need of its header.
extern "C" void omp_set_num_threads(int threads);

namespace kifumill::core {
namespace {

using dnnl::memory;
using Type = memory::data_type;
using Tag = memory::format_tag;

// An argument of the primitive, and its form in our tensors.
class Argument {
 public:
  Argument() = default;
  Argument(const dnnl::engine& engine, const memory::desc& ours, const memory::desc& theirs)
      : ours_(ours, engine, nullptr), theirs_(ours == theirs ? ours_ : memory(theirs, engine)) {}

  const memory& Bind(const float* data) {
    ours_.set_data_handle(const_cast<float*>(data));
    return theirs_;
  }
  const memory& Load(const dnnl::stream& stream, const float* data) {
    Bind(data);
    Convert(stream, ours_, theirs_);
    return theirs_;
  }
  void Store(const dnnl::stream& stream) { Convert(stream, theirs_, ours_); }

 private:
  void Convert(const dnnl::stream& stream, memory& from, memory& to) {
    if (from == to) return;
    if (!reorder_) reorder_ = dnnl::reorder(from, to);
    reorder_.execute(stream, from, to);
  }

  memory ours_;
  memory theirs_;
  dnnl::reorder reorder_;
};

class Plan {
 public:
  Plan(ConvolutionPass pass, Images images, int64_t inputs, int64_t outputs) : pass_(pass) {
    omp_set_num_threads(1);
    const memory::dims x_dims = {images.count, inputs, images.height, images.width};
    const memory::dims w_dims = {outputs, inputs, 3, 3};
    const memory::dims y_dims = {images.count, outputs, images.height, images.width};
    const auto type = [&](ConvolutionPass computes) {
      return pass == computes ? Type::f32 : Type::bf16;
    };
    const memory::desc x(x_dims, type(ConvolutionPass::kInputGradient), Tag::nhwc);
    const memory::desc w(w_dims, type(ConvolutionPass::kFilterGradient), Tag::any);
    const memory::desc y(y_dims, type(ConvolutionPass::kForward), Tag::nhwc);

    constexpr auto kDirect = dnnl::algorithm::convolution_direct;
    const memory::dims one = {1, 1};
    const dnnl::convolution_forward::primitive_desc forward({dnnl::prop_kind::forward_training,
                                                             kDirect,
                                                             {x_dims, Type::bf16, Tag::nhwc},
                                                             {w_dims, Type::bf16, Tag::any},
                                                             y,
                                                             one,
                                                             one,
                                                             one},
                                                            engine_);
    memory::desc packed = forward.weights_desc();
    if (pass == ConvolutionPass::kForward) {
      primitive_ = dnnl::convolution_forward(forward);
    } else if (pass == ConvolutionPass::kInputGradient) {
      const dnnl::convolution_backward_data::primitive_desc backward(
          {kDirect, x, w, y, one, one, one}, engine_, forward);
      primitive_ = dnnl::convolution_backward_data(backward);
      packed = backward.weights_desc();
    } else {
      const dnnl::convolution_backward_weights::primitive_desc backward(
          {kDirect, x, w, y, one, one, one}, engine_, forward);
      primitive_ = dnnl::convolution_backward_weights(backward);
      packed = backward.diff_weights_desc();
    }
    x_ = {engine_, {x_dims, Type::f32, Tag::nhwc}, x};
    w_ = {engine_, {w_dims, Type::f32, Tag::hwio}, packed};
    y_ = {engine_, {y_dims, Type::f32, Tag::nhwc}, y};
  }

  void Run(const float* x, const float* w, const float* dy, float* result) {
    if (pass_ == ConvolutionPass::kForward) {
      primitive_.execute(stream_, {{DNNL_ARG_SRC, x_.Load(stream_, x)},
                                   {DNNL_ARG_WEIGHTS, w_.Load(stream_, w)},
                                   {DNNL_ARG_DST, y_.Bind(result)}});
    } else if (pass_ == ConvolutionPass::kInputGradient) {
      primitive_.execute(stream_, {{DNNL_ARG_DIFF_DST, y_.Load(stream_, dy)},
                                   {DNNL_ARG_WEIGHTS, w_.Load(stream_, w)},
                                   {DNNL_ARG_DIFF_SRC, x_.Bind(result)}});
    } else {
      primitive_.execute(stream_, {{DNNL_ARG_SRC, x_.Load(stream_, x)},
                                   {DNNL_ARG_DIFF_DST, y_.Load(stream_, dy)},
                                   {DNNL_ARG_DIFF_WEIGHTS, w_.Bind(result)}});
      w_.Store(stream_);
    }
    stream_.wait();
  }

 private:
  ConvolutionPass pass_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  dnnl::primitive primitive_;
  Argument x_;
  Argument w_;
  Argument y_;
};

}  // namespace

void ConvolveBf16(ConvolutionPass pass, Images images, int64_t inputs, int64_t outputs,
                  const float* input, const float* filter, const float* output_gradient,
                  float* result) {
  using Key = std::tuple<ConvolutionPass, int, int, int, int64_t, int64_t>;
  thread_local std::map<Key, Plan> plans;
  const Key key = {pass, images.count, images.height, images.width, inputs, outputs};
  Plan& plan = plans.try_emplace(key, pass, images, inputs, outputs).first->second;
  plan.Run(input, filter, output_gradient, result);
}

}  // namespace kifumill::core
