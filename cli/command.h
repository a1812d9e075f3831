#pragma once

#include <functional>
#include <set>

#include <nlohmann/json_fwd.hpp>

#include "base/error.h"
#include "cli/settings/table.h"
#include "store/holdings.h"
#include "store/manifest.h"

namespace kifumill::cli {

// A mistake on the command line or in a flag file.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& cause) : UsageError("", cause) {}
  UsageError(const std::string& path, const std::string& cause)
      : Error(path, cause, ErrorKind::kMisuse) {}
};

// A setting as one command takes it. What is given here replaces the table's.
struct Flag {
  std::string name;
  // It means something of its own to this command, so a run's stored value does not apply.
  bool own = false;
  // The command adds no games to the run, so it may be given another value than the run is fixed
  // to.
  bool may_differ = false;
  std::optional<double> min = {};
  std::vector<std::string> choices = {};
  std::optional<std::string> default_value = {};
  std::string help = {};

  Setting setting() const;
  bool is_inherited() const { return !own && FindSetting(name)->is_stored(); }
};
using Flags = std::vector<Flag>;

Flags FlagsOf(std::initializer_list<Group> groups);
// All that a run stores.
Flags StoredFlags();
// The same flags, as a command's own.
Flags AsOwn(Flags flags);
// The lists, one after another. A later flag replaces an earlier one of its name.
Flags Join(std::initializer_list<Flags> lists);

struct Command;

// A command line that has passed its checks. The flags' values are in gflags.
struct Invocation {
  const Command* command = nullptr;
  std::vector<std::string> arguments = {};
  bool only_checks = false;
  // The flags that the user set, on the command line or in a flag file.
  std::set<std::string, std::less<>> given = {};
  // What the run has stored or its files show, and the flags that took their values from there.
  store::Settings stored = {};
  std::optional<store::Holdings> holdings = {};  // Only for a run without a manifest.
  std::set<std::string, std::less<>> inherited = {};

  // For a worker of a run elsewhere, what that run has offered.
  store::Settings offered = {};

  bool Has(std::string_view flag) const { return given.contains(flag); }
  // Whether the user or the run has decided it.
  bool Knows(std::string_view flag) const { return Has(flag) || inherited.contains(flag); }
};

// The part of a command that writes. Returns the exit status.
using Job = std::function<int()>;

struct Command {
  std::string name;
  std::string summary;
  // As the usage line shows them, such as "FILE...". Empty if the command takes none.
  std::string arguments = {};
  std::string example;
  Flags flags;
  // Whose defaults it has in a run that names no recipe.
  std::string recipe = "minigo";
  // Whether it stores its settings in the run's manifest.
  bool owns_run = false;
  // Whether it plays games for the run, unless --output_dir sends them elsewhere.
  bool is_worker = false;
  // With this flag and without --base_dir, the present folder is no run directory.
  std::string elsewhere = {};
  // Makes every check and writes nothing, so --check stops here. The invocation outlives the job.
  Job (*prepare)(Invocation&);

  // Null if it takes no such flag.
  const Flag* Find(std::string_view flag) const;
};

// Each command's file defines one of these.
struct Registration {
  explicit Registration(Command command);
};

// Sorted by name.
const std::vector<Command>& Commands();

// Prints a command's result: `summary` on one line with --json, and otherwise `text`.
void PrintSummary(const nlohmann::ordered_json& summary, std::string_view text);

// The exit status of a batch job that could use `used` inputs and skipped `skipped`.
int BatchStatus(int64_t used, int64_t skipped);

}  // namespace kifumill::cli
