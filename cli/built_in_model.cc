#include "cli/built_in_model.h"

// On Arm, local symbols would share one entry of the table of addresses.
asm(".pushsection .rodata\n"
    ".globl kifumill_model_begin, kifumill_model_end\n"
    ".hidden kifumill_model_begin, kifumill_model_end\n"
    "kifumill_model_begin: .incbin \"" KIFUMILL_MODEL
    "\"\n"
    "kifumill_model_end:\n"
    ".popsection");

extern "C" const char kifumill_model_begin[];
extern "C" const char kifumill_model_end[];

namespace kifumill::cli {

std::string_view BuiltInModel() { return {kifumill_model_begin, kifumill_model_end}; }

}  // namespace kifumill::cli
