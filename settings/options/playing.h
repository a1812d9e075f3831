#pragma once

#include "loop/rater.h"
#include "selfplay/options.h"
#include "settings/invocation.h"
#include "store/models.h"

// From settings to the options for loading a model and playing with it.

namespace kifumill::settings {

// bf16 is for training, so to inference it means auto.
net::Precision ParsePrecision(std::string_view name);
net::InferenceOptions InferenceFrom(const Settings& settings);
// --model, or the run's folder of models.
Path ModelPathFrom(const Settings& settings);
store::ModelFollower ModelFrom(const Settings& settings);
// For commands that fall back on the built-in model when they are told of none and find none.
Flags AnyModelFlags();
store::ModelFollower AnyModelFrom(const Settings& settings);

go::Rules RulesFrom(const Settings& settings);
// The user's or the run's, or else those of the runs that these models lie in. Throws if they
// differ.
go::Rules RulesFor(const Settings& settings, const std::vector<Path>& model_files);
// The user's or the run's, or else what the first of the models that says so was trained with.
float KomiFor(const Settings& settings, const std::vector<const net::CompiledModel*>& models);

// For one of `bots` that share --cache_size_mb.
arena::BotOptions BotFrom(const Settings& settings, int threads, int bots = 1);
loop::RatingOptions RatingFrom(const Settings& settings);
// --openings. Null without it.
std::shared_ptr<const go::OpeningBook> OpeningsFrom(const Settings& settings, int board_size,
                                                    float komi);
selfplay::GameOptions GameFrom(const Settings& settings);
selfplay::Options SelfplayFrom(const Settings& settings);

// Those of a command that reads records into a model, and the layout to assume for them.
Flags RecordReadingFlags();
go::Layout RecordLayoutFrom(const Settings& settings, go::Layout of_model);

}  // namespace kifumill::settings
