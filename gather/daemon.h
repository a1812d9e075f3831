#pragma once

#include "gather/gatherer.h"

namespace kifumill::gather {

// Polls at once and then every `interval`, until `stop`. A pass that overruns is followed at once
// by the next. One that fails, as on a full disk, is logged and tried again, but
// being Superseded ends it.
//
// `before_pass` counts as part of each.
//
// Returns the sums over all passes, with the backlog and the skipped files of the last.
Summary RunDaemon(Gatherer& gatherer, Seconds interval, const std::function<void()>& before_pass,
                  const std::stop_token& stop);

// Such as "gathered 433 examples from 6 files into 1 chunk in 0.1s".
std::string Describe(const Summary& summary);

}  // namespace kifumill::gather
