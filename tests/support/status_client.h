#pragma once

#include "tests/support/process.h"

namespace kifumill::test {

// Sends bytes to the first loopback URL in `url`, and reads until the server closes.
std::string Exchange(const std::string& url, std::string_view request);

// Waits for a process started with --listen=0 to name its port, and returns its whole response to
// a GET of `path`.
std::string FetchFrom(const Process& process, std::string_view path);

}  // namespace kifumill::test
