#include "settings/options/slurm.h"

#include <cstdlib>

#include <fmt/format.h>

#include "base/text.h"

namespace kifumill::settings {
namespace {

std::optional<uint32_t> NumberInEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value ? ParseNumber<uint32_t>(value) : std::nullopt;
}

}  // namespace

std::optional<std::string> SlurmTaskId() {
  const auto job = NumberInEnvironment("SLURM_JOB_ID");
  if (!job) return std::nullopt;
  const auto array = NumberInEnvironment("SLURM_ARRAY_JOB_ID");
  const auto index = NumberInEnvironment("SLURM_ARRAY_TASK_ID");
  std::string id = array && index ? fmt::format("{}_{}", *array, *index) : std::to_string(*job);
  if (const auto step = NumberInEnvironment("SLURM_STEP_ID")) {
    id += fmt::format(".{}.{}", *step, NumberInEnvironment("SLURM_PROCID").value_or(0));
  }
  if (const auto restarts = NumberInEnvironment("SLURM_RESTART_COUNT")) {
    id += fmt::format("r{}", *restarts);
  }
  return id;
}

std::optional<int> SlurmCpus() {
  const auto cpus = static_cast<int>(NumberInEnvironment("SLURM_CPUS_PER_TASK").value_or(0));
  return cpus > 0 ? std::optional(cpus) : std::nullopt;
}

}  // namespace kifumill::settings
