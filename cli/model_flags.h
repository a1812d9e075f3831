#pragma once

#include "cli/shared_flags.h"
#include "mcts/search.h"
#include "net/compiled_model.h"

// Flags for loading a model and searching with it.

DECLARE_string(precision);
DECLARE_int32(num_readouts);
DECLARE_int64(num_games);
DECLARE_double(komi);
DECLARE_string(sgf_dir);

namespace kifumill::cli {

Flag KernelFlag();
// --backend and --provider.
Flags BackendFlags();
// --precision, --kernel and the backend's.
Flags InferenceFlags(const std::string& default_precision = "auto");
// --search, --num_readouts, --komi, --resign_threshold and --cache_size_mb.
Flags SearchFlags();

// bf16 is for training, so to inference it means auto.
net::Precision ParsePrecision(std::string_view name);
core::KernelPath KernelFromFlags();
net::InferenceOptions InferenceFromFlags();
// --model, or the run's folder of models.
Path ModelPathFromFlags();
std::shared_ptr<const net::CompiledModel> ModelFromFlags();

mcts::Algorithm AlgorithmFromFlags();
float ResignThresholdFromFlags();
size_t CacheBytesFromFlags();

}  // namespace kifumill::cli
