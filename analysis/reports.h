#pragma once

#include "analysis/options.h"
#include "analysis/study.h"

// The three forms of a study whose turns have all been searched. docs/analysis.md describes them.

namespace kifumill::analysis {

std::string AnnotatedSgf(const Study& study, const Options& options);

// A line for each turn.
std::string JsonLines(const Study& study);

std::vector<preprocessing::Example> Relabelled(const Study& study, const Options& options);

}  // namespace kifumill::analysis
