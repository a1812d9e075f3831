#pragma once

#include "net/model_file.h"

namespace kifumill::net {

// The same weights on a board of another size. Throws if any of them belong to single points, as
// those of Minigo's heads do; the pooling network has none such.
Model OnOtherBoard(const Model& model, int board_size);
bool FitsOtherBoards(const Model& model);

}  // namespace kifumill::net
