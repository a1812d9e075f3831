// From a position to planes, through a record, and back to the stones.

#include <algorithm>

#include <gtest/gtest.h>

#include "preprocessing/example_planes.h"

using namespace kifumill;

TEST(Planes, ShowThePositionAfterARoundTrip) {
  go::Position position(9);
  for (const char* move : {"E5", "C3", "G7"}) position.Play(go::ParseMove(move, 9).value());

  preprocessing::ExampleCodec codec;
  const std::string record =
      codec.Serialize({.x = FeatureBytes(position, go::FeatureSet::kAgz, go::Layout::kNhwc),
                       .pi = std::vector<float>(82, 1.0F / 82),
                       .outcome = 1});

  const preprocessing::Diagram diagram = DiagramOf(codec.Parse(record), go::Layout::kNhwc);
  EXPECT_TRUE(std::ranges::equal(diagram.stones, position.board().stones()));
  EXPECT_EQ(diagram.to_play, go::Color::kWhite);
}
