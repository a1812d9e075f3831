#include "import/new_planes.h"

#include <utility>

#include <glog/logging.h>

#include "base/files.h"
#include "base/thread_pool.h"
#include "import/import_output.h"
#include "preprocessing/example_planes.h"
#include "preprocessing/record_reader.h"
#include "preprocessing/stored_games.h"
#include "store/model_names.h"

namespace kifumill::importer {
namespace {

// Brings `position` to the one that the example shows, as the game's own setup stones did.
void CatchUp(const preprocessing::Example& example, std::optional<go::Position>& position) {
  if (!example.provenance || !example.c) Fail("it does not say which move was played");
  const int size = example.shape().board_size;
  if (!position || example.provenance->move_number == 0 || position->size() != size) {
    position.emplace(size, example.provenance->komi.value_or(0),
                     go::FindRules(example.provenance->rules).value_or(go::Rules{}));
  }
  const preprocessing::Diagram diagram = DiagramOf(example, go::Layout::kNhwc);
  if (!std::ranges::equal(diagram.stones, position->board().stones())) {
    position->SetBoard(go::Board(size, diagram.stones));
  }
  position->set_to_play(diagram.to_play);
  const bool on_board = *example.c >= 0 && *example.c <= position->pass();
  const go::Legality legality =
      on_board ? position->Check(static_cast<go::Move>(*example.c)) : go::Legality::kOccupied;
  if (legality == go::Legality::kOccupied || legality == go::Legality::kSuicide) {
    Fail("its move cannot be played");
  }
}

// False if it has these planes already.
bool Rewrite(const Path& file, go::FeatureSet features, go::Layout layout, FileBatch& batch) {
  preprocessing::RecordReader reader(file);
  PendingRecords records(FolderOf(file));
  std::optional<go::Position> position;
  std::vector<preprocessing::Example> game;
  for (preprocessing::Example example; reader.NextExample(example);) {
    if (!position && example.shape().planes == NumPlanes(features) &&
        ApparentLayout(example, go::Layout::kNhwc) == layout) {
      return false;
    }
    NamingFile(file, [&] { CatchUp(example, position); });
    example.x = FeatureBytes(*position, features, layout);
    example.provenance->input_features = Name(features);
    example.provenance->input_layout = Name(layout);
    if (example.provenance->move_number == 0 && !game.empty())
      records.Add(Pack(std::exchange(game, {})));
    game.push_back(example);
    position->Play(static_cast<go::Move>(*example.c));
  }
  if (game.empty()) return false;
  records.Add(Pack(game));
  records.WriteAs(file, batch);
  return true;
}

std::vector<Path> ImportedFiles(const store::RunDirectory& run) {
  const auto is_ours = [](std::string_view name) {
    return name.ends_with(store::kRecordExtension);
  };
  std::vector<Path> files = FindFiles(run.selfplay() / store::kImportedModel, is_ours);
  std::ranges::move(FindFiles(run.holdout() / store::kImportedModel, is_ours),
                    std::back_inserter(files));
  return files;
}

}  // namespace

int64_t GiveImportsPlanes(const store::RunDirectory& run, go::FeatureSet features,
                          go::Layout layout, int threads, const std::stop_token& stop) {
  constexpr size_t kFilesInBatch = 256;
  const std::vector<Path> files = ImportedFiles(run);
  std::atomic<int64_t> rewritten = 0;
  const size_t tasks = std::max<size_t>(threads, files.size() / kFilesInBatch);
  ThreadPool(threads).ForEach(tasks, [&](size_t task) {
    FileBatch batch;
    for (size_t i = task; i < files.size() && !stop.stop_requested(); i += tasks) {
      try {
        rewritten += Rewrite(files[i], features, layout, batch);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::kDamaged) throw;
        LOG(WARNING) << "Cannot give new planes to " << error.what();
      }
    }
    batch.Commit();
  });
  if (stop.stop_requested()) Fail("stopped before it began; the same command carries on");
  return rewritten;
}

ImportedTerms TermsOfImports(const store::RunDirectory& run) {
  ImportedTerms games;
  for (const Path& file : ImportedFiles(run)) {
    try {
      preprocessing::ForEachGame(file, run.fs(), [&](const preprocessing::StoredGame& game) {
        const auto& from = game.first.provenance;
        if (!from || !from->komi || !std::isfinite(*from->komi)) return true;
        ++games.by_komi[*from->komi];
        if (!from->rules.empty()) ++games.by_rules[from->rules];
        return true;
      });
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kDamaged) throw;
      VLOG(1) << error.what();  // Gather names it.
    }
  }
  return games;
}

}  // namespace kifumill::importer
