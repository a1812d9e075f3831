#pragma once

#include "cli/command.h"

namespace kifumill::cli {

// Whether it is a worker of a run elsewhere, whose settings are then those of the offer.
bool JoinsRun(const Invocation& invocation);

// Gives each of the command's flags the default of its recipe.
void ApplyDefaults(const Command& command);

// Gives each flag that the user has not set the run's value, or else the recipe's. A flag that
// differs from the run's is logged, or refused if it contradicts the run's data. It writes nothing,
// and may be called again when the run has changed.
void Inherit(Invocation& invocation);

// What the manifest of a run is to hold after a command that owns it.
store::Settings SettingsToStore(const Invocation& invocation);

// Empty unless the settings say what the run's records are like.
std::optional<store::RecordForm> FormIn(const store::Settings& settings);

}  // namespace kifumill::cli
