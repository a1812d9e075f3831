#include "cli/program.h"

int main(int argc, char** argv) {
  kifumill::cli::StartLogging();
  return kifumill::cli::Main(std::vector<std::string>(argv + 1, argv + argc));
}
