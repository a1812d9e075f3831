#pragma once

#include "go/board.h"

namespace kifumill::arena {

// Some chains live or die by who moves first, since the players overlooked a defect. They meant
// their borders to be closed, so such a chain has the status under which a territory is not left
// neutral. Returns `dead`, sorted, with some chains of the `doubtful` stones added or taken out.
std::vector<go::Point> WithBordersClosed(const go::Board& board, std::span<const go::Point> dead,
                                         std::span<const go::Point> doubtful);

}  // namespace kifumill::arena
