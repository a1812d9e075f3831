#pragma once

#include "arena/gtp/gtp_game.h"
#include "arena/gtp/gtp_syntax.h"

// The GTP commands that need only the game, under their names. Each returns its reply.

namespace kifumill::arena::gtp {

std::string Komi(GtpGame& game, const GtpRequest& request);
std::string SetRules(GtpGame& game, const GtpRequest& request);
std::string SetRule(GtpGame& game, const GtpRequest& request);
std::string GetRules(GtpGame& game, const GtpRequest& request);
std::string Play(GtpGame& game, const GtpRequest& request);
std::string Undo(GtpGame& game, const GtpRequest& request);
std::string FixedHandicap(GtpGame& game, const GtpRequest& request);
std::string PlaceFreeHandicap(GtpGame& game, const GtpRequest& request);
std::string SetFreeHandicap(GtpGame& game, const GtpRequest& request);
std::string LoadSgf(GtpGame& game, const GtpRequest& request);
std::string PrintSgf(GtpGame& game, const GtpRequest& request);
std::string FinalScore(GtpGame& game, const GtpRequest& request);
std::string FinalStatusList(GtpGame& game, const GtpRequest& request);

}  // namespace kifumill::arena::gtp
