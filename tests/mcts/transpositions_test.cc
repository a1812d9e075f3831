#include "mcts/transpositions.h"

#include <map>
#include <set>

#include "mcts/search.h"
#include "tests/support/boards.h"
#include "tests/support/testing.h"

namespace kifumill::mcts {
namespace {

uint64_t KeyOf(const game::Position& position) {
  game::MoveList moves;
  position.ListLegalMoves(moves);
  return TranspositionKey(position, moves);
}

uint64_t KeyAfter(std::string_view moves, std::string_view rules = "tromp-taylor") {
  go::Position position(5, 0.5F, go::ParseRules(rules));
  test::PlayAll(position, moves);
  return KeyOf(position);
}

TEST(TranspositionKey, IgnoresTheOrderOfMovesButNotWhatItChanges) {
  EXPECT_EQ(KeyAfter("A1 B2 C3 D4"), KeyAfter("C3 D4 A1 B2"));
  EXPECT_NE(KeyAfter("A1 B2 C3 D4"), KeyAfter("B2 A1 C3 D4"));
  // Only after a pass would another end the game.
  EXPECT_NE(KeyAfter("A1 B2 C3 pass"), KeyAfter("A1 pass C3 B2"));
  // B1 captures A1, which White may take back only once a move lies between.
  EXPECT_NE(KeyAfter("A2 A1 E5 B2 D5 C1 B1"), KeyAfter("A2 A1 B1 B2 D5 C1 E5"));
}

TEST(TranspositionKey, CountsPrisonersOnlyWhereTheRulesDo) {
  const auto key = [](std::string_view rules, int prisoners) {
    go::Position position(5, 0.5F, go::ParseRules(rules));
    position.set_prisoners(prisoners);
    return KeyOf(position);
  };
  EXPECT_NE(key("japanese", 0), key("japanese", 1));
  EXPECT_EQ(key("chinese", 0), key("chinese", 1));
}

// Answers each leaf with a value of its own, and returns the keys of those that it was asked about.
std::multiset<uint64_t> AnswerAll(Search& search) {
  std::multiset<uint64_t> asked;
  // A narrow search goes deep enough to transpose.
  std::vector<float> logits(search.position().game().moves());
  std::fill_n(logits.begin(), 7, 10);
  Random random(1);
  for (Leaf leaf; !search.done();) {
    if (!search.SelectLeaf(leaf, random)) continue;
    const uint64_t key = *asked.insert(KeyOf(*leaf.position));
    search.Expand(leaf, logits, static_cast<float>(Random(key).Uniform() - 0.5));
  }
  return asked;
}

size_t Repeats(const std::multiset<uint64_t>& keys) {
  return keys.size() - std::set(keys.begin(), keys.end()).size();
}

TEST(Transpositions, TheNetworkSeesNoPositionTwiceUntilTheTreeIsDropped) {
  const go::Position start(5);
  Search plain(start, {.readouts = 1000});
  EXPECT_GT(Repeats(AnswerAll(plain)), 50);

  Search search(start, {.readouts = 1000, .puct = {.transpositions = true}});
  const std::multiset<uint64_t> first = AnswerAll(search);
  EXPECT_EQ(Repeats(first), 0);
  Random random(1);
  EXPECT_EQ(search.Result(random).visits, 1000);

  search.Play(search.Result(random).move);
  std::multiset<uint64_t> known;
  for (NodeIndex node = 0; node < std::ssize(search.tree()); ++node) {
    known.insert(search.tree().node(node).key);
  }
  for (const uint64_t key : AnswerAll(search)) ASSERT_FALSE(known.contains(key));

  search.Reset(start);
  EXPECT_EQ(AnswerAll(search), first);
}

TEST(Transpositions, ATwinStartsFromWhatTheSearchHasFoundAndNotFromTheNetworksValue) {
  Search search(go::Position(5), {.readouts = 2000, .puct = {.transpositions = true}});
  AnswerAll(search);
  std::map<uint64_t, float> first_values;
  int informed = 0;
  for (NodeIndex index = 1; index < std::ssize(search.tree()); ++index) {
    const Node& node = search.tree().node(index);
    informed += first_values.try_emplace(node.key, node.value).first->second != node.value;
  }
  EXPECT_GT(informed, 50);
}

}  // namespace
}  // namespace kifumill::mcts
