#pragma once

#include "net/compiled_model.h"

// What the program carries, so that it can play anywhere.

namespace kifumill::settings {

// Whether a path is the word "built-in", and no file has that name.
bool NamesBuiltIn(std::string_view path);

// The bytes of pretrained/all-boards.minigo, and the model in them.
std::string_view BuiltInModelFile();
std::shared_ptr<const net::CompiledModel> BuiltInModel(const net::InferenceOptions& options);
// Loads a model file, or the built-in model if the path names that.
net::Model LoadModelOrBuiltIn(const Path& path);

// The books in openings/, as one SGF collection, and whether one was made for these games.
std::string_view BuiltInOpenings();
bool HasBuiltInOpenings(int board_size, float komi);

}  // namespace kifumill::settings
