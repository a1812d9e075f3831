#pragma once

#include <map>

#include "net/compiled_model.h"

namespace kifumill::net {

// The .minigo files in `folder`, oldest first.
std::vector<Path> ListModels(const Path& folder);

// Such as "000012-kifumill": names sort by age.
std::string ModelName(int64_t number, std::string_view label);
// The number that a name starts with, if it does.
std::optional<int64_t> ModelNumber(std::string_view name);

// Keeps the newest usable model of a folder loaded, or the one model of a file. Not thread-safe.
class ModelFollower {
 public:
  // Throws if there is no usable model.
  ModelFollower(Path file_or_folder, const InferenceOptions& options);

  // Loads a newer model, if there is one, and says whether it did. One that is damaged,
  // half-copied or for another board is named in the log, and tried again only when it changes.
  bool Refresh();

  const std::shared_ptr<const CompiledModel>& model() const { return model_; }

 private:
  bool TryLoading(const Path& file);

  Path source_;
  InferenceOptions options_;
  Path loaded_;
  std::shared_ptr<const CompiledModel> model_;
  std::map<Path, std::pair<uint64_t, int64_t>> refused_;  // With their size and time then.
};

}  // namespace kifumill::net
