#pragma once

namespace kifumill::core {

// Floats below 1.2e-38 take Intel's cores a hundred cycles each, and the momentum of a dead channel
// soon decays to them. While this lives, the thread takes them for zero if `flush`, as TensorFlow
// does.
class SubnormalMode {
 public:
  explicit SubnormalMode(bool flush);
  SubnormalMode(const SubnormalMode&) = delete;
  SubnormalMode& operator=(const SubnormalMode&) = delete;
  ~SubnormalMode();

  static bool flushes();

 private:
  const unsigned outer_;
};

}  // namespace kifumill::core
