#include "gather/pass/pass.h"

#include <algorithm>
#include <limits>
#include <set>

#include "gather/chunks/chunk_writer.h"
#include "gather/pass/intake.h"
#include "store/chunks.h"

namespace kifumill::gather {
namespace {

constexpr int64_t kEverything = std::numeric_limits<int64_t>::max();

// The readers get a quarter of the memory, and the shuffler the rest.
size_t ReaderCount(const Workspace& workspace) {
  return std::clamp<size_t>(workspace.memory_bytes / 4 / preprocessing::BlockReader::kBlockBytes, 1,
                            32 * workspace.pool.size());
}

int64_t Untaken(const GameRow& game) { return game.examples - game.taken.examples; }

// Takes what is next of `game` from a block that starts at its record number `first`.
Records Take(GameRow& game, Records block, int64_t first, int64_t& quota) {
  block = block.subspan(std::clamp<int64_t>(game.taken.examples - first, 0, std::ssize(block)));
  block = block.first(std::min({std::ssize(block), Untaken(game), quota}));
  game.taken.Add(block);
  quota -= std::ssize(block);
  if (Untaken(game) == 0) game.state = State::kCommitted;
  return block;
}

template <typename T>
void MoveAppend(std::vector<T>& to, std::vector<T> from) {
  to.insert(to.end(), std::move_iterator(from.begin()), std::move_iterator(from.end()));
}

}  // namespace

Pass::Pass(const Options& options, bool flush, Ledger& ledger, const Workspace& workspace,
           PassMemory& memory)
    : options_(options),
      flush_(flush),
      ledger_(ledger),
      workspace_(workspace),
      memory_(memory),
      committer_(options.run, ledger) {}

Summary Pass::Run(ScanDepth depth) {
  try {
    GatherModels(depth);
  } catch (const Stopped&) {
    summary_.stopped = true;
  }
  return summary_;
}

void Pass::GatherModels(ScanDepth depth) {
  const StampRule rule(committer_.Begin());
  Intake intake = TakeIn(options_, ledger_, rule, depth, workspace_);
  summary_.skipped = std::move(intake.unlisted);
  summary_.left_out = intake.left_out;
  summary_.left_out_unasked = intake.left_out_unasked;
  if (intake.models.empty()) return;

  const auto shape = ShapeOfRun(options_, ledger_);
  if (shape != ledger_.Shape()) ledger_.Transaction([&] { ledger_.SetShape(*shape); });
  while (memory_.blocks.size() < ReaderCount(workspace_))
    memory_.blocks.emplace_back(workspace_.fs);
  for (preprocessing::BlockReader& blocks : memory_.blocks) {
    readers_.emplace_back(options_.run, shape.value_or(preprocessing::ExampleShape{}),
                          options_.form, rule, blocks);
  }
  for (const auto& [model, takes_new] : intake.models) GatherModel(model, takes_new);
}

void Pass::GatherModel(const std::string& model, bool take_new) {
  std::vector<GameRow> games;
  if (take_new) {
    games = ledger_.Games(State::kSkipped, model);
    MoveAppend(games, ledger_.Games(State::kWaiting, model));
  }
  const bool hold_back = take_new && !flush_;
  if (hold_back) HoldNewest(model, games);

  std::vector<GameRow> held = ledger_.Games(State::kHeld, model);
  std::ranges::stable_sort(held, {}, [](const GameRow& game) {
    return std::pair(game.taken.examples == 0, game.finished_micros);
  });
  if (!hold_back) {
    MoveAppend(held, std::move(games));
    games = std::exchange(held, {});
  }
  if (games.empty() && DueExamples(held, 0) == 0) return;

  Batch batch{model};
  MakeChunks(std::move(games), std::move(held), batch);
  Commit(batch);
}

// Games that may be held back are read twice, first to count their examples. Once those would fill
// a chunk, all earlier games are sure to be taken, and need be read only once.
void Pass::HoldNewest(const std::string& model, std::vector<GameRow>& games) {
  Batch survey{model};
  int64_t examples = 0;
  // The steps do not depend on the number of threads, so neither do the chunks.
  for (size_t step = 2; !games.empty() && examples < options_.examples_per_chunk; step *= 2) {
    const auto first = games.end() - static_cast<ptrdiff_t>(std::min(step, games.size()));
    ReadGames({first, games.end()}, survey, [&](std::span<GameRow> wave) {
      for (size_t i = 0; i < wave.size(); ++i) {
        if (readers_[i].sound()) examples += Untaken(wave[i]);
      }
    });
    games.erase(first, games.end());
  }
  Commit(survey);
}

void Pass::ReadGames(std::vector<GameRow> games, Batch& batch,
                     const std::function<void(std::span<GameRow>)>& use) {
  std::vector<Reading> readings(readers_.size());
  for (size_t first = 0; first < games.size(); first += readers_.size()) {
    workspace_.ThrowIfStopped();
    const auto wave =
        std::span(games).subspan(first, std::min(readers_.size(), games.size() - first));
    workspace_.pool.ForEach(std::ssize(wave),
                            [&](int64_t i) { readings[i] = readers_[i].Read(wave[i]); });
    use(wave);
    for (size_t i = 0; i < wave.size(); ++i) Note(std::move(wave[i]), readings[i], batch);
    if (progress_.due()) {
      progress_.Show(fmt::format("{}: read {} of {} files", batch.model, first, games.size()),
                     static_cast<double>(first) / static_cast<double>(games.size()));
    }
  }
}

void Pass::Note(GameRow game, const Reading& reading, Batch& batch) {
  if (game.state == State::kSkipped && reading.verdict != Reading::kGone) {
    summary_.skipped.emplace_back(options_.run.selfplay() / game.path, game.cause);
    summary_.newly_skipped += reading.verdict == Reading::kNewlySkipped;
  }
  if (reading.tally.games > 0) {
    batch.tally += reading.tally;
    uncommitted_arrivals_.push_back(
        {batch.model, reading.worker, game.finished_micros, reading.tally});
  }
  if (reading.verdict == Reading::kUnchanged) return;
  (reading.verdict == Reading::kGone ? batch.gone : batch.games).push_back(std::move(game));
}

int64_t Pass::DueExamples(std::span<const GameRow> held, int64_t others) const {
  int64_t total = 0;
  for (const GameRow& game : held) total += Untaken(game);
  const int64_t in_full_chunks =
      std::max<int64_t>(total - (others + total) % options_.examples_per_chunk, 0);

  const int64_t now = UnixMicros();
  int64_t sum = 0;
  for (const GameRow& game : held) {
    sum += Untaken(game);
    const std::chrono::microseconds age(now - game.finished_micros);
    if (sum > in_full_chunks && age >= options_.max_chunk_age) return total;
  }
  return in_full_chunks;
}

void Pass::MakeChunks(std::vector<GameRow> whole, std::vector<GameRow> held, Batch& batch) {
  int64_t index = ledger_.NextChunkIndex(batch.model);
  Shuffler shuffler(workspace_, memory_.shuffled, workspace_.memory_bytes / 4 * 3,
                    StagedPath(options_.run, ledger_.epoch(), "spill"),
                    Random(options_.seed, Fingerprint(batch.model) + index));
  int64_t quota = kEverything;
  const auto feed = [&](std::span<GameRow> wave) { Feed(wave, quota, shuffler); };
  ReadGames(std::move(whole), batch, feed);

  quota = DueExamples(held, kEverything - quota);
  size_t needed = 0;
  for (int64_t sum = 0; sum < quota;) sum += Untaken(held[needed++]);
  held.resize(needed);
  ReadGames(std::move(held), batch, feed);

  ChunkWriter writer(workspace_, [&] {
    std::string name = store::ChunkName(batch.model, index);
    // Another program's chunk may be in the way.
    while (workspace_.fs.Stat(options_.run.chunks() / name)) {
      name = store::ChunkName(batch.model, ++index);
    }
    batch.chunks.push_back({batch.model, index++, name});
    if (progress_.due()) progress_.Show(fmt::format("writing {}", name));
    return ChunkWriter::Plan{StagedPath(options_.run, ledger_.epoch(), name),
                             options_.examples_per_chunk};
  });
  shuffler.Drain([&](Records records) { writer.Write(records); });
  const std::vector<ChunkWriter::Written> written = writer.Finish();
  for (size_t i = 0; i < written.size(); ++i) {
    batch.chunks[i].digest = written[i].digest;
    batch.chunks[i].bytes = written[i].bytes;
  }
}

void Pass::Feed(std::span<GameRow> wave, int64_t& quota, Shuffler& shuffler) {
  std::vector<std::string_view> records;
  for (size_t i = 0; i < wave.size(); ++i) {
    GameRow& game = wave[i];
    if (!readers_[i].sound()) continue;
    if (const auto kept = readers_[i].kept()) {
      const Records taken = Take(game, *kept, 0, quota);
      records.insert(records.end(), taken.begin(), taken.end());
      continue;
    }
    // A large file is read twice: nothing may enter a chunk before all of it is known to be sound.
    shuffler.Add(std::exchange(records, {}));
    int64_t first = 0;
    preprocessing::BlockReader(workspace_.fs)
        .ReadAll(options_.run.selfplay() / game.path, [&](Records block) {
          shuffler.Add(Take(game, block, first, quota));
          first += std::ssize(block);
        });
  }
  shuffler.Add(records);
}

void Pass::Commit(const Batch& batch) {
  committer_.Commit(batch);
  summary_.files += std::ranges::count(batch.games, State::kCommitted, &GameRow::state);
  summary_.chunks += std::ssize(batch.chunks);
  for (const ChunkRow& chunk : batch.chunks) summary_.examples += chunk.digest.examples;
  MoveAppend(arrivals_, std::exchange(uncommitted_arrivals_, {}));
}

}  // namespace kifumill::gather
