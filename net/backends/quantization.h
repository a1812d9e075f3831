#pragma once

#include "net/backends/program.h"

namespace kifumill::net {

// How far a quantized program is from fp32, on average over positions that it was not calibrated
// on.
struct RoundingError {
  double policy_kl = 0;
  double value = 0;

  // Within these, int8 plays as well as fp32; docs/performance.md has the match.
  bool acceptable() const { return policy_kl < 0.01 && value < 0.02; }
};

struct QuantizedProgram {
  std::shared_ptr<const Program> program;
  RoundingError error;
};

// Calibrates on games that the network plays against itself without search, so it needs nothing
// from the user and gives the same result each time. Only convolutions whose input cannot be
// negative run in int8, which leaves out those of a swish network.
QuantizedProgram QuantizeToInt8(const Plan& plan, const std::shared_ptr<const Program>& fp32);

// Takes every convolution to int16. The program's path must be AVX2.
QuantizedProgram QuantizeToInt16(const std::shared_ptr<const Program>& fp32);

}  // namespace kifumill::net
