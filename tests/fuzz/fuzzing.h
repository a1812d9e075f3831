#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <glog/logging.h>

#include "base/error.h"
#include "base/file_system.h"

// A target is one file, NAME_fuzzer.cc, that includes this and defines Fuzz. scripts/fuzz starts it
// on the files in seeds/NAME/, with the words in NAME.dict, if those exist.

namespace kifumill::test {

// It may throw Error, which is how bad input is refused. Anything else is a finding.
void Fuzz(std::string_view input);

// Whether `body` ran without an Error.
template <typename Body>
bool Accepts(Body&& body) {
  try {
    body();
    return true;
  } catch (const Error&) {
    return false;
  }
}

// A file in memory that holds `bytes` until the next call.
inline Path FileWith(std::string_view bytes) {
  static const int descriptor = memfd_create("input", 0);
  PCHECK(ftruncate(descriptor, 0) == 0);
  PCHECK(pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return fmt::format("/proc/self/fd/{}", descriptor);
}

}  // namespace kifumill::test

// NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kifumill::test;
  Accepts([&] { Fuzz({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
