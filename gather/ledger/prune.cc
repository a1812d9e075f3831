#include "gather/ledger/prune.h"

#include "store/model_names.h"

namespace kifumill::gather {

PruneSummary MarkForPruning(Ledger& ledger, const PruneLimits& limits) {
  struct Holdings {
    int64_t bytes = 0;
    int64_t examples = 0;
    std::vector<ChunkRow> chunks;
  };
  std::map<std::string, Holdings, decltype(&store::IsOlderModel)> models(store::IsOlderModel);
  PruneSummary summary;
  int64_t examples = 0;
  for (const auto& [model, bytes] : ledger.GatheredBytes()) {
    models[model].bytes = bytes;
    summary.remaining_bytes += bytes;
  }
  for (const ChunkRow& chunk : ledger.Chunks(State::kDone)) {
    if (chunk.digest.examples == 0) continue;
    Holdings& holdings = models[chunk.model];
    holdings.bytes += chunk.bytes;
    holdings.examples += chunk.digest.examples;
    holdings.chunks.push_back(chunk);
    summary.remaining_bytes += chunk.bytes;
    examples += chunk.digest.examples;
  }

  ledger.Transaction([&] {
    for (auto& [model, holdings] : models) {
      examples -= holdings.examples;
      if (summary.remaining_bytes <= limits.max_bytes || examples < limits.keep_examples) return;
      for (GameRow& game : ledger.Games(State::kDone, model)) {
        game.state = State::kPruning;
        if (game.taken.examples > 0) ledger.Save(game);
      }
      for (ChunkRow& chunk : holdings.chunks) {
        chunk.state = State::kPruning;
        ledger.Save(chunk);
      }
      summary.models.push_back(model);
      summary.freed_bytes += holdings.bytes;
      summary.remaining_bytes -= holdings.bytes;
    }
  });
  return summary;
}

}  // namespace kifumill::gather
