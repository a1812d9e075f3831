#include "preprocessing/evaluate_file.h"

#include "preprocessing/example_planes.h"
#include "preprocessing/record_reader.h"

namespace kifumill::preprocessing {

void EvaluateFile(go::Evaluator& evaluator, const Path& file, go::Layout layout,
                  std::optional<Compression> compression, const PredictionVisitor& visit,
                  FileSystem& fs) {
  constexpr size_t kBatchSize = 64;
  const go::InputFormat input = evaluator.input_format();
  const size_t points = input.points();
  const size_t moves = input.moves();
  std::vector<Example> examples(kBatchSize);
  std::vector<go::PlaneBits> planes(kBatchSize * points);
  std::vector<float> logits(kBatchSize * moves);
  std::vector<float> values(kBatchSize);

  RecordReader reader(file, compression, fs);
  for (size_t count = kBatchSize; count == kBatchSize;) {
    for (count = 0; count < kBatchSize && reader.NextExample(examples[count]); ++count) {
      try {
        PackExample(examples[count], input, layout,
                    std::span(planes).subspan(count * points, points));
      } catch (const Error& error) {
        throw reader.ErrorInLastRecord(error.cause());
      }
    }
    evaluator.Evaluate(std::span(planes).first(count * points),
                       std::span(logits).first(count * moves), std::span(values).first(count));
    for (size_t i = 0; i < count; ++i) {
      const std::span policy = std::span(logits).subspan(i * moves, moves);
      go::Softmax(policy);
      visit(examples[i], policy, values[i]);
    }
  }
}

}  // namespace kifumill::preprocessing
