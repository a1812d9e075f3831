// Scaled ELU on 1000x1000 floats on one thread, eager and traced. Exits with 1 unless the traced
// form is at least twice as fast.

#include <benchmark/benchmark.h>

#include "core/function.h"
#include "core/initializers.h"
#include "core/ops.h"

namespace kifumill::core {
namespace {

constexpr double kRequiredRatio = 2;

Values ScaledElu(const Values& arguments) {
  const Value& x = arguments[0];
  return {1.0507009873554805 * Where(x >= 0, x, 1.6732632423543772 * (Exp(x) - 1))};
}

void Measure(benchmark::State& state, bool traced) {
  Random random(1);
  const Values x = {RandomNormal(1)({DType::kFloat32, {1000, 1000}}, random)};
  Function selu(ScaledElu);
  selu(x);
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(traced ? selu(x) : selu.plain()(x));
  }
}

// Keeps each benchmark's best time.
class BestTimes : public benchmark::ConsoleReporter {
 public:
  BestTimes() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const double time = run.GetAdjustedRealTime();
      double& best = times.try_emplace(run.run_name.function_name, time).first->second;
      best = std::min(best, time);
    }
    ConsoleReporter::ReportRuns(runs);
  }

  std::map<std::string, double> times;
};

}  // namespace
}  // namespace kifumill::core

int main(int argc, char** argv) {
  using namespace kifumill::core;
  benchmark::Initialize(&argc, argv);
  benchmark::RegisterBenchmark("eager", Measure, false)->Unit(benchmark::kMicrosecond);
  benchmark::RegisterBenchmark("traced", Measure, true)->Unit(benchmark::kMicrosecond);
  BestTimes reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  if (reporter.times.size() < 2) return 0;
  const double ratio = reporter.times["eager"] / reporter.times["traced"];
  fmt::print("traced is {:.2f} times as fast as eager; it must be {}\n", ratio, kRequiredRatio);
  return ratio >= kRequiredRatio ? 0 : 1;
}
