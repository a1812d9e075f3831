#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "settings/settings.h"

// What table.inc says of each setting.

namespace kifumill::settings {

// A mistake on the command line or in a flag file.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& cause) : UsageError("", cause) {}
  UsageError(const std::string& path, const std::string& cause)
      : Error(path, cause, ErrorKind::kMisuse) {}
};

enum class Group {
  // A run stores the settings of these groups, and can never change those of kData and kNetwork.
  kData,
  kNetwork,
  kRecipe,
  kGame,
  kSearch,
  kPlay,
  kGather,
  kTraining,
  kRating,
  // The groups below belong to one process.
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
  std::variant<bool Settings::*, int32 Settings::*, int64 Settings::*, uint64 Settings::*,
               double Settings::*, string Settings::*>
      member;
  std::string help;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices = {};  // Empty allows any text.
  Form form = kPlain;
  std::optional<std::string> fast = {};
  std::optional<std::string> strong = {};  // Set where the strong recipe differs from the fast one.
  std::optional<std::string> general = {};  // Likewise, where it differs from the strong one.
  // Any other game must leave it at the table's default.
  bool only_go = false;
  // What the flag means without "=value", if it is no switch and yet may stand so.
  std::optional<std::string> bare_value = {};
  // Each player of a match may have its own value, as for the groups of the search.
  bool per_player = false;
  // A manifest that has the older setting of this name, but not this one, means the table's
  // default. So older runs go on as they were, and workers of older releases can join runs that
  // keep it.
  std::optional<std::string> unsaid_beside = {};

  // Empty unless the text is of the setting's type.
  std::optional<Value> Parse(std::string_view text) const;
  // The recipe's value, or empty if the recipe keeps the default.
  std::optional<std::string> ValueIn(std::string_view recipe) const {
    if (recipe == "minigo") return std::nullopt;
    if (recipe == "general" && general) return general;
    return recipe != "fast" && strong ? strong : fast;
  }
  bool belongs_to_recipes() const { return fast || strong || general; }
  bool is_stored() const { return group < Group::kDestination; }
  bool is_fixed() const { return group <= Group::kNetwork; }
  // Whether a manifest means the table's default if it leaves this setting out.
  bool GoesWithoutSaying(const std::map<std::string, std::string>& manifest) const {
    return unsaid_beside && manifest.contains(*unsaid_beside);
  }
};

// In the table's order.
const std::vector<Setting>& AllSettings();
// Null if no setting has this name.
const Setting* FindSetting(std::string_view name);

// Whether there is such a setting, and it is true or false.
bool IsSwitch(const std::string& name);
// The value as a user would type it.
std::string TextOf(const Value& value);
// A value as a user has typed it, in the form that TextOf gives. Throws UsageError if `setting`
// does not allow it.
std::string Checked(const Setting& setting, const std::string& typed);

}  // namespace kifumill::settings
