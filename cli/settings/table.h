#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <gflags/gflags.h>

// The settings of table.inc. Each has its present value in a gflags variable, FLAGS_<name>.

#define SETTING(group, type, name, ...) DECLARE_##type(name);
#include "cli/settings/table.inc"
#undef SETTING

namespace kifumill::cli {

enum class Group {
  // A run stores these. The first two can never change.
  kData,
  kNetwork,
  kRecipe,
  kGame,
  kSearch,
  kPlay,
  kGather,
  kTraining,
  kRating,
  // These belong to one process.
  kDestination,  // Paths that are written to.
  kInference,
  kPlayingToWin,
  kServing,
  kRemote,  // For both sides of a run with workers elsewhere; the next two are for one.
  kAdmitting,
  kJoining,
  kProcess,
};

struct Setting {
  enum Form { kPlain, kDuration, kPath, kRules };

  Group group;
  std::string name;
  std::string help;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices = {};  // Empty allows any text.
  Form form = kPlain;
  std::optional<std::string> fast = {};
  std::optional<std::string> strong = {};  // Where that recipe differs from the fast one.
  // What the flag means without "=value", if it is no switch and yet may stand so.
  std::optional<std::string> bare_value = {};

  // Empty if the recipe leaves it at its default.
  std::optional<std::string> ValueIn(std::string_view recipe) const {
    if (recipe == "minigo") return std::nullopt;
    return recipe == "strong" && strong ? strong : fast;
  }
  bool belongs_to_recipes() const { return fast || strong; }
  bool is_stored() const { return group < Group::kDestination; }
  bool is_fixed() const { return group <= Group::kNetwork; }
};

// In the table's order.
const std::vector<Setting>& AllSettings();
// Null if there is none.
const Setting* FindSetting(std::string_view name);

// Whether there is such a setting, and it is true or false.
bool IsSwitch(const std::string& name);
// The present value, as a user would type it.
std::string FlagValue(const std::string& name);
// Takes a value as a user would type it. Throws UsageError if `setting` does not allow it.
void SetFlag(const Setting& setting, const std::string& typed);
// For a value that the program has worked out.
void PutFlag(const std::string& name, const std::string& value);

}  // namespace kifumill::cli
