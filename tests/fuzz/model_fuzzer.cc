#include "base/bytes.h"
#include "net/compiled_model.h"
#include "net/model_file.h"
#include "tests/fuzz/fuzzing.h"

namespace kifumill::test {
namespace {

// The file with the size that its header should give, and without the key of the graph's checksum.
std::string Repaired(std::string bytes) {
  std::string size;
  AppendLittleEndian<uint64_t>(size, bytes.size());
  if (bytes.size() >= 24) bytes.replace(16, size.size(), size);
  if (const size_t key = bytes.find("graph_crc32c"); key != std::string::npos) bytes[key] = 'G';
  return bytes;
}

}  // namespace

void Fuzz(std::string_view input) {
  Accepts([&] { net::ParseModel(input); });
  const net::CompiledModel model(net::ParseModel(Repaired(std::string(input))),
                                 {.precision = net::Precision::kFp32});
}

}  // namespace kifumill::test
