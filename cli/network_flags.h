#pragma once

#include "cli/shared_flags.h"
#include "net/architecture.h"

// Flags that describe a network.

namespace kifumill::cli {

// All of an architecture.
Flags NetworkFlags();
// Those that a checkpoint from Minigo leaves open.
Flags AssumedNetworkFlags();

net::Architecture ArchitectureFromFlags();

// The prefix that `path` stands for. Throws if there is no checkpoint there.
Path CheckpointAt(const Path& path);

// Throws if the user gave a flag that the network, which came from a checkpoint, contradicts. A
// pooling network may have grown, up to `grow_to` blocks.
void CheckNetworkFlags(const Invocation& invocation, const net::Architecture& actual,
                       int grow_to = 0);

}  // namespace kifumill::cli
