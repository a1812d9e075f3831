#pragma once

// Whether an example that can be parsed is also fit to learn from. One finite but enormous target
// would wreck a network as surely as a NaN. The checks throw an Error without a path.

#include <optional>

#include "preprocessing/example_view.h"

namespace kifumill::preprocessing {

void CheckValues(const ExampleView& example);

// For a run whose planes do not show the komi, and which therefore has only this one.
void CheckKomi(const ExampleView& example, std::optional<float> komi);

// Self-play must be under the run's rules, which no planes show. Imported games may follow others,
// but unless the planes show the komi, and with it the prisoners, they must be counted alike.
void CheckRules(const ExampleView& example, std::string_view rules, bool planes_show_komi);

}  // namespace kifumill::preprocessing
