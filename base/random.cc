#include "base/random.h"

#include <unistd.h>

#include <cmath>
#include <numbers>

#include <glog/logging.h>

#include "base/bytes.h"
#include "base/surroundings.h"

namespace kifumill {

uint64_t Entropy() {
  if (Surroundings::simulated) return Surroundings::simulated->Entropy();
  uint64_t bits = 0;
  PCHECK(getentropy(&bits, sizeof bits) == 0);
  return bits;
}

uint64_t Fingerprint(std::string_view bytes) {
  uint64_t hash = Mix(bytes.size() + 1);
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    hash = Mix(hash ^ LoadLittleEndian<uint64_t>(&bytes.front()));
  }
  uint64_t tail = 0;
  for (const char byte : bytes) tail = tail << 8 | static_cast<uint8_t>(byte);
  return Mix(hash ^ tail);
}

double Random::Normal() {
  const double radius = std::sqrt(-2 * std::log(Uniform()));
  return radius * std::cos(2 * std::numbers::pi * Uniform());
}

double Random::Gumbel() { return -std::log(-std::log(Uniform())); }

// Marsaglia and Tsang's method, which needs a shape of at least 1.
double Random::Gamma(double shape) {
  if (shape < 1) {
    const double boosted = Gamma(shape + 1);
    return boosted * std::pow(Uniform(), 1 / shape);
  }
  const double d = shape - 1.0 / 3;
  while (true) {
    const double x = Normal();
    const double root = 1 + x / std::sqrt(9 * d);
    const double v = root * root * root;
    if (v > 0 && std::log(Uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return d * v;
  }
}

}  // namespace kifumill
