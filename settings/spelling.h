#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kifumill::settings {

// "; did you mean PREFIXname?" for the first of the `names` that are nearest to `typed`, or empty
// if none is near.
std::string DidYouMean(std::string_view typed, std::span<const std::string> names,
                       std::string_view prefix = "");

}  // namespace kifumill::settings
