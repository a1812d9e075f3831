#pragma once

#include "cli/command.h"
#include "net/architecture.h"

// Between flags and a network's architecture.

namespace kifumill::cli {

net::Architecture ArchitectureFromFlags();

// The prefix that `path` stands for. Throws if there is no checkpoint there.
Path CheckpointAt(const Path& path);

// Sets the flags to describe a network that came from a checkpoint. Throws if the user gave one
// that it contradicts. A pooling network may have grown, and --trunk_layers then stays what it
// began with.
void AdoptArchitecture(const Invocation& invocation, const net::Architecture& actual);

}  // namespace kifumill::cli
