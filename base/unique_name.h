#pragma once

#include <string>

namespace kifumill {

// This machine's name, reduced to characters that are safe in a file name.
std::string HostName();

// "<microseconds>-<host>-<unique>". The last part is 64 bits of entropy, which no seed, process id
// or clock that two workers might share can make equal.
std::string UniqueName();

}  // namespace kifumill
