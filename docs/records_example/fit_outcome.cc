// Writes four examples, reads them back, and takes one step towards their mean outcome.

#include <iostream>

#include "core/gradients.h"
#include "core/ops.h"
#include "core/optimizer.h"
#include "preprocessing/record_reader.h"
#include "preprocessing/record_writer.h"

using namespace kifumill::core;
using namespace kifumill::preprocessing;

int main() {
  ExampleCodec codec;
  RecordWriter writer("games.tfrecord.zz");
  for (const float outcome : {1.0F, 1.0F, 1.0F, -1.0F}) {
    // An empty 9x9 board in 17 planes, and the same target for its 81 points and the pass.
    writer.Write(codec.Serialize({.x = std::vector<uint8_t>(size_t{81} * 17),
                                  .pi = std::vector<float>(82, 1.0F / 82),
                                  .outcome = outcome}));
  }
  writer.Commit();

  std::vector<float> outcomes;
  for (const Example& example : ReadExamples("games.tfrecord.zz")) {
    outcomes.push_back(example.outcome);
  }

  VariableStore store;
  const Variable guess = VariableScope(store).Get("guess", {}, {.initializer = Zeros()});
  Optimizer optimizer(store, Momentum(0.9), 0.5);
  GradientTape tape;
  const Value loss = Mean(Square(guess - Tensor::Vector<float>(outcomes)));
  optimizer.Apply(tape.Differentiate(loss, store.TrainableVariables()));
  std::cout << outcomes.size() << " examples; the guess is " << Value(guess).tensor().scalar()
            << "\n";
}
