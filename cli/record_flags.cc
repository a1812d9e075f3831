#include "cli/record_flags.h"

#include "cli/shared_flags.h"

DEFINE_string(compression, "auto",
              "How the records are compressed; auto goes by the extension: .zz, .gz or .tfrecord.");

namespace kifumill::cli {

Flag CompressionFlag() {
  return {.name = "compression", .choices = {"auto", "zlib", "gzip", "none"}};
}

std::optional<preprocessing::Compression> CompressionFromFlags() {
  return preprocessing::ParseCompression(FLAGS_compression);
}

Flag RecordLayoutFlag() {
  Flag flag = InputLayoutFlag();
  flag.help = "The order of the records' planes. Unless given, it is the model's.";
  return flag;
}

go::Layout RecordLayoutFromFlags(const Invocation& invocation, go::Layout of_model) {
  return invocation.Has("input_layout") ? go::ParseLayout(FLAGS_input_layout) : of_model;
}

}  // namespace kifumill::cli
