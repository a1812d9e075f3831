#pragma once

#include "cli/command.h"
#include "monitor/monitor.h"
#include "remote/home/home.h"

namespace kifumill::cli {

// Throws if --listen is no address, or the certificate is unusable.
void CheckListenFlag(const Settings& settings);
// Throws if the address is taken, so that a command can find that out before it writes.
void CheckCanListen(const Settings& settings);
monitor::HttpOptions HttpFrom(const Settings& settings);
// Null without --listen. `home` admits its workers there, and must outlive the result.
std::unique_ptr<monitor::Monitor> Listen(const Settings& settings, monitor::Subject subject,
                                         remote::Home* home = nullptr);

}  // namespace kifumill::cli
