#pragma once

#include "arena/ending/forecast.h"
#include "arena/gtp/gtp_syntax.h"

// The arguments and the output of Leela Zero's lz-analyze and KataGo's kata-analyze.

namespace kifumill::arena {

struct AnalysisRequest {
  go::Color color;
  double interval_seconds = 1;
  size_t min_moves = 0;
  size_t max_moves = 30;
  std::vector<mcts::Ban> bans = {};
  bool ownership = false;
  bool root_info = false;
};

// An optional colour and interval, and then keys with their values in any order.
AnalysisRequest ParseAnalysisRequest(const GtpRequest& request, const go::Position& position);

// One line with its end, or nothing before any move has a visit. Figures are for the player to
// move. It is KataGo's form if there is a `forecast`.
std::string FormatAnalysis(const AnalysisRequest& request, const mcts::Search& search,
                           const Forecast* forecast);

}  // namespace kifumill::arena
