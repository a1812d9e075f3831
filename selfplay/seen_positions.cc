#include "selfplay/seen_positions.h"

#include <algorithm>

#include "base/random.h"

namespace kifumill::selfplay {
namespace {

uint64_t HashOfAllImages(const game::Position& position) {
  const game::Symmetries& symmetries = position.game().symmetries();
  std::array<uint64_t, game::kNumSymmetries> hashes = {};
  for (int cell = 0; cell < position.game().cells(); ++cell) {
    const game::Color color = position.at(cell);
    if (color == game::Color::kEmpty) continue;
    for (const game::Symmetry symmetry : symmetries.all()) {
      hashes[symmetry] += Mix(4 * symmetries.cell_images(symmetry)[cell] + static_cast<int>(color));
    }
  }
  return std::ranges::max(hashes);
}

}  // namespace

bool SeenPositions::Visit(const game::Position& position, uint64_t context) {
  const uint64_t key = Mix(HashOfAllImages(position) + Mix(Mix(context) + position.move_number()));
  return slots_[key % kSlots].exchange(key, std::memory_order_relaxed) == key;
}

}  // namespace kifumill::selfplay
