#include "core/update_rules.h"

#include <cmath>
#include <regex>

#include "core/ops.h"

namespace kifumill::core {
namespace {

// Moves `average` towards `sample`, and returns it.
Value Track(Value& average, const Value& sample, double decay) {
  return average = average * decay + sample * (1 - decay);
}

// 1 - beta^t, without the cancellation that would cost a float four of its seven digits.
Value Unbias(double beta, const Value& t) { return -Expm1(t * std::log(beta)); }

// A rule of the Adam family. Slots 0 and 1 are the moments, and are up to date when `step` runs.
UpdateRule WithMoments(const std::string& name, AdamSettings s,
                       std::function<Value(Update&)> step) {
  return {.name = name,
          .slots = {name, name + "_1"},
          .step =
              [s, step = std::move(step)](Update& u) {
                Track(u.slots[0], u.gradient, s.beta1);
                Track(u.slots[1], Square(u.gradient), s.beta2);
                return step(u);
              },
          .counts_steps = true};
}

Value FirstMoment(const Update& u, AdamSettings s) { return u.slots[0] / Unbias(s.beta1, u.t); }

Value AdamDirection(const Update& u, AdamSettings s, const Value& second_moment) {
  return FirstMoment(u, s) / (Sqrt(second_moment / Unbias(s.beta2, u.t)) + s.epsilon);
}

// Each element's rate as TensorFlow has it, with epsilon added before the bias correction.
Value AdaptiveRate(const Update& u, AdamSettings s) {
  return u.rate * Sqrt(Unbias(s.beta2, u.t)) / Unbias(s.beta1, u.t) /
         (Sqrt(u.slots[1]) + s.epsilon);
}

Value Decayed(const Value& direction, const Update& u, const WeightDecay& decay) {
  for (const std::string& pattern : decay.exempt) {
    try {
      if (std::regex_search(u.name, std::regex(pattern))) return direction;
    } catch (const std::regex_error& error) {
      Fail("\"{}\" is not a regular expression: {}", pattern, error.what());
    }
  }
  return direction + u.weights * decay.rate;
}

// Brings all singular values near 1 by Newton-Schulz steps, with the coefficients of Jordan et al.
Value Orthogonalized(Value x) {
  x = x / (Sqrt(L2Loss(x) * 2) + 1e-12);
  for (int i = 0; i < 5; ++i) {
    const Value gram = MatMul(x, x, /*transpose_a=*/true);
    x = x * 3.4445 + MatMul(x, gram * -4.775 + MatMul(gram, gram) * 2.0315);
  }
  return x;
}

}  // namespace

UpdateRule Sgd() {
  return {"Sgd", {}, [](Update& u) { return u.rate * u.gradient; }, /*lazy=*/true};
}

UpdateRule Momentum(double momentum) {
  const auto step = [=](Update& u) {
    u.slots[0] = u.slots[0] * momentum + u.gradient;
    return u.rate * u.slots[0];
  };
  return {"Momentum", {"Momentum"}, step, /*lazy=*/true};
}

UpdateRule Nesterov(double momentum) {
  const auto step = [=](Update& u) {
    u.slots[0] = u.slots[0] * momentum + u.gradient;
    return u.rate * (u.gradient + u.slots[0] * momentum);
  };
  return {"Nesterov", {"Momentum"}, step, /*lazy=*/true};
}

UpdateRule Qhm(double momentum, double nu) {
  const auto step = [=](Update& u) {
    const Value average = Track(u.slots[0], u.gradient, momentum);
    return u.rate * (u.gradient * (1 - nu) + average * nu);
  };
  return {"QHM", {"QHM"}, step, /*lazy=*/true};
}

UpdateRule Adam(AdamSettings settings) {
  return WithMoments("Adam", settings,
                     [=](Update& u) { return AdaptiveRate(u, settings) * u.slots[0]; });
}

UpdateRule LazyAdam(AdamSettings settings) {
  UpdateRule rule = Adam(settings);
  rule.lazy = true;
  return rule;
}

UpdateRule AmsGrad(AdamSettings settings) {
  UpdateRule rule = WithMoments("AMSGrad", settings, [=](Update& u) {
    u.slots[2] = Maximum(u.slots[2], u.slots[1]);
    return u.rate * AdamDirection(u, settings, u.slots[2]);
  });
  rule.slots.emplace_back("AMSGrad_2");
  return rule;
}

UpdateRule AdamW(const WeightDecay& decay, AdamSettings settings) {
  return WithMoments("AdamW", settings, [=](Update& u) {
    return u.rate * Decayed(AdamDirection(u, settings, u.slots[1]), u, decay);
  });
}

UpdateRule QhAdam(double nu1, double nu2, AdamSettings settings) {
  return WithMoments("QHAdam", settings, [=](Update& u) {
    const Value first = u.gradient * (1 - nu1) + FirstMoment(u, settings) * nu1;
    const Value second =
        Square(u.gradient) * (1 - nu2) + u.slots[1] / Unbias(settings.beta2, u.t) * nu2;
    return u.rate * first / (Sqrt(second) + settings.epsilon);
  });
}

UpdateRule RAdam(AdamSettings settings) {
  return WithMoments("RAdam", settings, [=](Update& u) {
    const double limit = 2 / (1 - settings.beta2) - 1;
    const Value unbias = Unbias(settings.beta2, u.t);
    const Value rho = limit - 2 * u.t * (1 - unbias) / unbias;
    const Value rectifier = Sqrt((rho - 4) * (rho - 2) / rho * (limit / (limit - 4) / (limit - 2)));
    const Value adaptive = rectifier * Sqrt(unbias) / (Sqrt(u.slots[1]) + settings.epsilon);
    return u.rate * FirstMoment(u, settings) * Where(rho > 5, adaptive, 1);
  });
}

UpdateRule Lamb(const WeightDecay& decay, AdamSettings settings) {
  return WithMoments("LAMB", settings, [=](Update& u) {
    const Value direction = Decayed(AdamDirection(u, settings, u.slots[1]), u, decay);
    const Value size = L2Loss(u.weights);
    const Value stride = L2Loss(direction);
    return u.rate * Where(Minimum(size, stride) > 0, Sqrt(size / stride), 1) * direction;
  });
}

UpdateRule Muon(const WeightDecay& decay, AdamSettings settings) {
  UpdateRule rule = WithMoments("Adam", settings, [=](Update& u) {
    const Shape& shape = u.weights.shape();
    if (shape.size() != 4 || shape[0] * shape[1] == 1) {
      return u.rate * Decayed(AdamDirection(u, settings, u.slots[1]), u, decay);
    }
    // The root mean square of a typical step of Adam, at a rate of 1.
    constexpr double kAdamStep = 0.2;
    const Shape matrix = {NumElements(shape) / shape[3], shape[3]};
    const Value ahead = u.slots[0] * settings.beta1 + u.gradient * (1 - settings.beta1);
    const Value direction = Reshape(Orthogonalized(Reshape(ahead, matrix)), shape);
    const double scale = kAdamStep * std::sqrt(std::max(matrix[0], matrix[1]));
    return u.rate * Decayed(direction * scale, u, decay);
  });
  rule.lazy = true;
  return rule;
}

UpdateRule AdaBound(double final_rate, double gamma, AdamSettings settings) {
  return WithMoments("AdaBound", settings, [=](Update& u) {
    const Value lower = final_rate * (gamma * u.t) / (gamma * u.t + 1);
    const Value upper = final_rate * (1 + 1 / (gamma * u.t));
    return Minimum(Maximum(AdaptiveRate(u, settings), lower), upper) * u.slots[0];
  });
}

}  // namespace kifumill::core
