#pragma once

#include "cli/command.h"
#include "monitor/monitor.h"
#include "preprocessing/record_files.h"
#include "remote/home/home.h"

// From the flags that belong to one process to the values that the libraries take.

namespace kifumill::cli {

store::RunDirectory RunDirectoryFromFlags();
// --threads, or the number of CPUs that the kernel and the scheduler allow.
int ThreadsFromFlags();
// --seed, or a random one.
uint64_t SeedFromFlags();
// Throws UsageError if it is empty.
Seconds DurationFlag(const std::string& name);
// Empty for "auto", which goes by each file's extension.
std::optional<preprocessing::Compression> CompressionFromFlags();
// Throws UsageError if SGF cannot be in it.
std::string EncodingFromFlags();

// Throws if --listen is no address, or the certificate is unusable.
void CheckListenFlag();
// Throws if the address is taken, so that a command can find that out before it writes.
void CheckCanListen();
monitor::HttpOptions HttpFromFlags();
// Null without --listen. `home` admits its workers there, and must outlive the result.
std::unique_ptr<monitor::Monitor> Listen(monitor::Subject subject, remote::Home* home = nullptr);

}  // namespace kifumill::cli
