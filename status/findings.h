#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "status/symptoms.h"

namespace kifumill::status {

// Something that is wrong with a run, though no file is damaged. docs/monitoring.md lists the
// kinds.
struct Finding {
  std::string kind;
  std::string message;
  std::string advice;  // What to change.
};

std::vector<Finding> Diagnose(const Symptoms& symptoms);

nlohmann::ordered_json FindingsJson(std::span<const Finding> findings);

}  // namespace kifumill::status
