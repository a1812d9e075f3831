#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace kifumill::cli {

// A mistake on the command line or in a flag file: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// How one command uses a gflags flag.
struct Flag {
  std::string name;
  // For numbers.
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  // For strings; empty allows any.
  std::vector<std::string> choices = {};
  // These replace the definition's, for a flag that means something of its own to this command.
  std::optional<std::string> default_value = {};
  std::string help = {};
  // What the flag means without "=value", if it is no switch and yet may stand so.
  std::optional<std::string> bare_value = {};
};
using Flags = std::vector<Flag>;

// The lists, one after another.
Flags Join(std::initializer_list<Flags> lists);

// `flags`, with other defaults for some of them by name.
Flags WithDefaults(Flags flags, const std::map<std::string, std::string>& defaults);

struct Command;

// A command line that has passed its checks. The flags' values are in gflags.
struct Invocation {
  const Command* command = nullptr;
  std::vector<std::string> arguments = {};
  // The flags that the user set, on the command line or in a flag file.
  std::vector<std::string> given = {};

  bool Has(std::string_view flag) const;
};

struct Command {
  std::string name;
  std::string summary;
  // As the usage line shows them, such as "FILE...". Empty if the command takes none.
  std::string arguments = {};
  std::string example;
  Flags flags;
  // Returns the exit status. It may throw Error or UsageError.
  int (*run)(const Invocation&);
};

// Each command's file defines one of these.
struct Registration {
  explicit Registration(Command command);
};

// Sorted by name.
const std::vector<Command>& Commands();

}  // namespace kifumill::cli
