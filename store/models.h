#pragma once

#include <map>

#include "net/compiled_model.h"
#include "store/model_names.h"
#include "store/run_directory.h"

namespace kifumill::store {

// Its .minigo file, or its .onnx file if the run has that instead.
Path ModelFile(const RunDirectory& run, std::string_view model);

// The .minigo and .onnx files that a folder offers, oldest first: those with a number or, only if
// there is none, the others.
std::vector<Path> ListModels(const Path& folder, FileSystem& fs = LocalFileSystem());

// Keeps the newest usable model of a folder loaded, or the one model of a file. Not thread-safe.
class ModelFollower {
 public:
  // Throws if there is no usable model.
  ModelFollower(Path file_or_folder, const net::InferenceOptions& options,
                FileSystem& fs = LocalFileSystem());

  // Keeps a model that comes from no file.
  explicit ModelFollower(std::shared_ptr<const net::CompiledModel> model)
      : fs_(LocalFileSystem()), model_(std::move(model)) {}

  // Loads a newer model, if there is one, and says whether it did. One that is damaged,
  // half-copied or takes other input is named in the log, and tried again only when it changes.
  bool Refresh();

  const std::shared_ptr<const net::CompiledModel>& model() const { return model_; }
  const Path& file() const { return loaded_; }

 private:
  bool TryLoading(const Path& file);

  Path source_;
  net::InferenceOptions options_;
  FileSystem& fs_;
  Path loaded_;
  std::shared_ptr<const net::CompiledModel> model_;
  std::string last_refusal_;
  std::map<Path, std::pair<uint64_t, int64_t>> refused_;  // With their size and time then.
};

}  // namespace kifumill::store
