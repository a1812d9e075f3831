#pragma once

#include "loop/rater.h"
#include "selfplay/dispatcher.h"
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
// The flags of commands that fall back on the built-in model when no other is named or found.
Flags AnyModelFlags();
store::ModelFollower AnyModelFrom(const Settings& settings);

struct RecordPlanes {
  game::FeatureSet features;
  game::Layout layout;
};
// The planes of the records that are made with this model. No record holds those of KataGo's
// networks, which give way to the run's planes, or else to tactics_komi.
RecordPlanes RecordPlanesFor(const Invocation& invocation, const net::CompiledModel& model);

struct ModelAndFile {
  Path file;  // Empty for the built-in model.
  const net::CompiledModel* model;
};

go::Rules RulesFrom(const Settings& settings);
// The rules that the user or the run has set, or else the rules of the runs that these models lie
// in. Throws if those runs disagree.
go::Rules RulesFor(const Settings& settings, const std::vector<ModelAndFile>& models);
// The komi that the user or the run has set, or else the komi of the first model that states one.
float KomiFor(const Settings& settings, const std::vector<const net::CompiledModel*>& models);

// The options for one of several `bots`, which share --cache_size_mb.
arena::BotOptions BotFrom(const Settings& settings, int threads, int bots = 1);
// The same, but other games than Go are short, and are played to their end unless the user asks.
arena::BotOptions BotFor(const net::CompiledModel& model, const Settings& settings, int threads,
                         int bots = 1);
loop::RatingOptions RatingFrom(const Settings& settings);
// The book that --openings names, or null without that flag.
std::shared_ptr<const go::OpeningBook> OpeningsFrom(const Settings& settings, int board_size,
                                                    float komi);
selfplay::GameOptions GameFrom(const Settings& settings);
selfplay::Target TargetFrom(const Settings& settings);
selfplay::Options SelfplayFrom(const Settings& settings);

// The flags of a command that feeds records to a model, and the layout to assume for the records.
Flags RecordReadingFlags();
game::Layout RecordLayoutFrom(const Settings& settings, game::Layout of_model);

}  // namespace kifumill::settings
