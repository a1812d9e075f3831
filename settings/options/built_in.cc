#include "settings/options/built_in.h"

#include <cmath>

#include "go/move.h"
#include "net/model_file.h"

#define INCLUDE_FILE(path) ".incbin \"" KIFUMILL_SOURCE_DIR "/" path "\"\n"
// On Arm, local symbols would share one entry of the table of addresses.
#define LABEL(name) ".globl " name "\n.hidden " name "\n" name ":\n"

// clang-format off
asm(".pushsection .rodata\n"
    LABEL("kifumill_model_begin")
    INCLUDE_FILE("pretrained/all-boards.minigo")
    LABEL("kifumill_model_end")
    LABEL("kifumill_openings_begin")
    INCLUDE_FILE("openings/9x9.sgf")
    INCLUDE_FILE("openings/13x13.sgf")
    INCLUDE_FILE("openings/19x19.sgf")
    LABEL("kifumill_openings_end")
    ".popsection");
// clang-format on

#undef INCLUDE_FILE
#undef LABEL

extern "C" const char kifumill_model_begin[], kifumill_model_end[];
extern "C" const char kifumill_openings_begin[], kifumill_openings_end[];

namespace kifumill::settings {
namespace {

net::Model ParseBuiltInModel() {
  net::Model model = net::ParseModel(BuiltInModelFile());
  model.name = "built-in";
  return model;
}

}  // namespace

bool NamesBuiltIn(std::string_view path) { return path == "built-in" && !exists(Path(path)); }

std::string_view BuiltInModelFile() { return {kifumill_model_begin, kifumill_model_end}; }

std::shared_ptr<const net::CompiledModel> BuiltInModel(const net::InferenceOptions& options) {
  return std::make_shared<const net::CompiledModel>(ParseBuiltInModel(), options);
}

net::Model LoadModelOrBuiltIn(const Path& path) {
  return NamesBuiltIn(path.native()) ? ParseBuiltInModel() : net::LoadModel(path);
}

std::string_view BuiltInOpenings() { return {kifumill_openings_begin, kifumill_openings_end}; }

bool HasBuiltInOpenings(int board_size, float komi) {
  return (board_size == 9 || board_size == 13 || board_size == 19) &&
         std::abs(komi - go::kDefaultKomi) <= 1;
}

}  // namespace kifumill::settings
