#include "core/ops/window.h"

#include "core/ops/families.h"

namespace kifumill::core {

Window::Window(const OpCall& call, const Shape& image, int64_t height, int64_t width)
    : batch(image[0]), input{image[1], image[2]}, size{height, width} {
  RequireNhwc(call);
  const auto& strides = call.attributes.Get<IntList>("strides");
  const auto& kind = call.attributes.Get<std::string>("padding");
  if (strides.size() != 4 || strides[0] != 1 || strides[3] != 1 || NumElements(strides) < 1) {
    Fail("the strides {} are not supported", Format(strides));
  }
  if (call.attributes.Get("dilations", IntList(4, 1)) != IntList(4, 1)) {
    Fail("dilations are not supported");
  }
  if (kind != "SAME" && kind != "VALID") Fail("the padding {} is not supported", kind);

  for (const int axis : {0, 1}) {
    stride[axis] = strides[axis + 1];
    output[axis] = kUnknown;
    if (input[axis] == kUnknown || size[axis] == kUnknown) continue;
    const int64_t starts = kind == "SAME" ? input[axis] : input[axis] - size[axis] + 1;
    if (starts < 1 || size[axis] < 1) Fail("the window does not fit the image {}", Format(image));
    output[axis] = (starts + stride[axis] - 1) / stride[axis];
    const int64_t reach = (output[axis] - 1) * stride[axis] + size[axis];
    padding[axis] = std::max<int64_t>(reach - input[axis], 0) / 2;
  }
}

bool Window::IsSameSize(int64_t extent) const {
  return size == std::array{extent, extent} && stride == std::array<int64_t, 2>{1, 1} &&
         output == input;
}

}  // namespace kifumill::core
