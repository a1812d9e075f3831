#pragma once

#include "preprocessing/example.h"

namespace kifumill::gather {

// What gather needs to know of an example that is not the first of its file.
struct Glance {
  bool has_provenance = false;
  bool starts_game = false;
};

// Checks a serialized example without building it, in a tenth of the time. It knows only the one
// encoding that protobuf libraries write, and is empty for all else, sound or not: what it accepts,
// ExampleCodec would parse to an example of this shape.
std::optional<Glance> GlanceAtPlainExample(std::string_view payload,
                                           preprocessing::ExampleShape shape);

}  // namespace kifumill::gather
