#include <iostream>

#include "core/checkpoint.h"
#include "core/freeze.h"
#include "core/function.h"
#include "core/ops.h"
#include "core/optimizer.h"

using namespace kifumill::core;

int main() {
  // Variables live in a store, under scoped names.
  VariableStore store;
  const VariableScope scope = VariableScope(store).Sub("line");
  const Variable slope = scope.Get("slope", {});
  const Variable offset = scope.Get("offset", {}, {.initializer = Zeros()});

  // A model is a plain function over Values.
  const auto model = [&](const Values& x) { return Values{slope * x[0] + offset}; };

  // A Function traces its body once, with the gradients and updates, and then runs the graph.
  Optimizer optimizer(store, Momentum(0.5), 0.1);
  const TensorSpec batch = {DType::kFloat32, {kUnknown}};
  Function train(
      [&](const Values& data) {
        GradientTape tape;
        const Value loss = Mean(Square(model({data[0]})[0] - data[1]));
        optimizer.Apply(tape.Differentiate(loss, store.TrainableVariables()));
        return Values{loss};
      },
      {{"x", batch}, {"y", batch}});

  // Outside a trace, ops run at once.
  const Value x = Tensor::Vector<float>({-1, 0, 1, 2});
  for (int step = 0; step < 100; ++step) train({x, 3 * x + 2});

  SaveCheckpoint("line", store.variables());
  std::cout << Format(Checkpoint("line").Read("global_step")) << "\n";

  const Graph frozen = OptimizeForInference(Freeze(TraceGraph(model, {{"x", batch}}, {"y"})));
  const Executor executor(std::make_shared<Graph>(frozen));
  std::cout << "f(10) = " << executor.Run({Tensor::Vector<float>({10})})[0].scalar() << "\n";
}
