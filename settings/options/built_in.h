#pragma once

#include "net/compiled_model.h"

// What the program carries, so that it can play anywhere.

namespace kifumill::settings {

// Whether a path is the word "built-in", and no file has that name.
bool NamesBuiltIn(std::string_view path);

// pretrained/all-boards.minigo.
std::string_view BuiltInModelFile();
std::shared_ptr<const net::CompiledModel> BuiltInModel(const net::InferenceOptions& options);
// A model file, or that one if the path names it.
net::Model LoadModelOrBuiltIn(const Path& path);

// The books in openings/, as one SGF collection, and whether one was made for these games.
std::string_view BuiltInOpenings();
bool HasBuiltInOpenings(int board_size, float komi);

}  // namespace kifumill::settings
