#pragma once

#include "cli/command.h"
#include "net/model_file.h"

// Between flags and a network's architecture.

namespace kifumill::cli {

net::Architecture ArchitectureFromFlags();

// Throws if we cannot train such a network.
void CheckArchitecture(const net::Architecture& architecture);

// The prefix that `path` stands for. Throws if there is no checkpoint there.
Path CheckpointAt(const Path& path);

// Sets the flags to describe a network that came from a checkpoint. Throws if the user gave one
// that it contradicts. A pooling network may have grown, and --trunk_layers then stays what it
// began with.
void AdoptArchitecture(const Invocation& invocation, const net::Architecture& actual);

// That of --from_model.
std::shared_ptr<const net::Model> FirstModelFromFlags();
// That of the trained network that --from_model or --checkpoint names, if either is given.
std::optional<net::Architecture> FirstArchitectureFromFlags(const Invocation& invocation);
// AdoptArchitecture, for the network that the model becomes where `wanted` are the games' planes.
net::Architecture AdoptModel(const Invocation& invocation, const net::Model& model,
                             go::InputFormat wanted);

}  // namespace kifumill::cli
