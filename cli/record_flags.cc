#include "cli/record_flags.h"

#include <gflags/gflags.h>

DEFINE_string(compression, "auto",
              "How the records are compressed; auto goes by the extension: .zz, .gz or .tfrecord.");

namespace kifumill::cli {

Flag CompressionFlag() {
  return {.name = "compression", .choices = {"auto", "zlib", "gzip", "none"}};
}

std::optional<preprocessing::Compression> CompressionFromFlags() {
  return preprocessing::ParseCompression(FLAGS_compression);
}

}  // namespace kifumill::cli
