#pragma once

#include "cli/command.h"
#include "loop/rater.h"
#include "selfplay/options.h"
#include "store/models.h"

// From flags to the options for loading a model and playing with it.

namespace kifumill::cli {

// bf16 is for training, so to inference it means auto.
net::Precision ParsePrecision(std::string_view name);
net::InferenceOptions InferenceFromFlags();
// --model, or the run's folder of models.
Path ModelPathFromFlags();
store::ModelFollower ModelFromFlags();
// For commands that fall back on the built-in model when they are told of none and find none.
Flags AnyModelFlags();
store::ModelFollower AnyModelFromFlags(const Invocation& invocation);

go::Rules RulesFromFlags();
// The user's or the run's, or else what the first of the models that says so was trained with.
float KomiFor(const Invocation& invocation, const std::vector<const net::CompiledModel*>& models);

// For one of `bots` that share --cache_size_mb.
arena::BotOptions BotFromFlags(int threads, int bots = 1);
loop::RatingOptions RatingFromFlags();
// --openings. Null without it.
std::shared_ptr<const go::OpeningBook> OpeningsFromFlags(int board_size, float komi);
selfplay::GameOptions GameFromFlags();
// Whoever names a number of readouts gets just that many, however old the model.
void SettleMaturity(const Invocation& invocation);
selfplay::Options SelfplayFromFlags(const Invocation& invocation);

// Those of a command that reads records into a model, and the layout to assume for them.
Flags RecordReadingFlags();
go::Layout RecordLayoutFromFlags(const Invocation& invocation, go::Layout of_model);

}  // namespace kifumill::cli
