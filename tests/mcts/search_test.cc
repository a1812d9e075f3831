#include <numeric>
#include <set>

#include "mcts/leaf_batch.h"
#include "tests/support/boards.h"
#include "tests/support/property.h"

namespace kifumill::mcts {
namespace {

// A 5x5 "network" that commutes with the symmetries: it likes points next to the opponent's stones,
// and whoever has more stones.
class ContactEvaluator final : public game::Evaluator {
 public:
  explicit ContactEvaluator(uint64_t identity = 1) : identity_(identity) {}

  game::InputFormat input_format() const override { return {5}; }
  uint64_t identity() const override { return identity_; }

  void Evaluate(std::span<const game::PlaneBits> planes, std::span<float> logits,
                std::span<float> values) override {
    std::ranges::fill(logits, 0);
    for (size_t i = 0; i < values.size(); ++i) {
      int lead = 0;
      for (go::Point point = 0; point < 25; ++point) {
        const game::PlaneBits bits = planes[i * 25 + point];
        lead += static_cast<int>(bits & 1) - static_cast<int>(bits >> 1 & 1);
        for (const go::Point neighbor : go::Geometry::Of(5).neighbors(point)) {
          if (bits & 2 && neighbor != 25) logits[i * 26 + neighbor] += 1;
        }
      }
      values[i] = static_cast<float>(planes[i * 25] >> 16 & 1 ? lead : -lead) / 32;
    }
  }

 private:
  uint64_t identity_;
};

Search Searched(const go::Position& position, const SearchOptions& options,
                EvaluationCache* cache = nullptr) {
  ContactEvaluator evaluator;
  Random random(1);
  Search search(position, options);
  LeafBatch(evaluator, cache).Finish(search, random);
  return search;
}

std::string BestMove(const Search& search) {
  Random random(1);
  return go::FormatMove(search.Result(random).move, 5);
}

TEST(Search, CapturesALargeChain) {
  const go::Position position(test::BoardOf(R"(
      O O O X .
      O O O X .
      X X . X .
      . . O . .
      . . . . .)"),
                              go::Color::kBlack, 0.5F);
  for (const Algorithm algorithm : {Algorithm::kPuct, Algorithm::kGumbel}) {
    EXPECT_EQ(BestMove(Searched(position, {algorithm, 100, /*parallel_leaves=*/4})), "C3");
  }
}

TEST(Search, PassesBackOnlyToWin) {
  for (const float komi : {24.5F, 25.5F}) {
    go::Position position(5, komi);
    test::PlayAll(position, "C3 pass");
    EXPECT_EQ(BestMove(Searched(position, {.readouts = 200})) == "pass", komi < 25) << komi;
  }
}

TEST(Search, TriesTheAnsweringPassFirst) {
  go::Position position(5);
  test::PlayAll(position, "pass");
  EXPECT_EQ(Searched(position, {.readouts = 1}).Statistics(9).at(0).move, position.pass());
}

TEST(Search, VirtualLossesKeepLeavesApart) {
  Search search = Searched(go::Position(5), {.readouts = 1, .parallel_leaves = 8});
  search.Restart(100);
  Random random(1);
  std::set<uint64_t> boards;
  for (Leaf leaf; search.SelectLeaf(leaf, random);)
    boards.insert(go::AsGo(*leaf.position).board().hash());
  EXPECT_EQ(boards.size(), 8);
}

// Virtual losses mean nothing to a player who has lost anyway.
TEST(Search, RetriesFillABatchThatCollisionsWouldLeaveShort) {
  const auto leaves_with = [](int collision_retries) {
    Search search(go::Position(5), {.parallel_leaves = 3, .collision_retries = collision_retries});
    Random random(1);
    Leaf leaf;
    EXPECT_TRUE(search.SelectLeaf(leaf, random));
    std::vector logits(26, 0.0F);
    logits[12] = 1.5F;
    search.Expand(leaf, logits, -1);
    int leaves = 0;
    while (search.SelectLeaf(leaf, random)) ++leaves;
    int pending = 0;
    for (const Edge& edge : search.tree().edges(0)) pending += edge.pending;
    EXPECT_EQ(pending, leaves);
    return leaves;
  };
  EXPECT_EQ(leaves_with(0), 1);
  EXPECT_EQ(leaves_with(8), 3);
}

TEST(Search, SelfPlayDrawsEarlyMovesByVisits) {
  const Search search = Searched(go::Position(5), {.readouts = 50, .explore = true});
  Random random(1);
  std::vector<float> share(26);
  for (int i = 0; i < 4000; ++i) share[search.Result(random).move] += 1.0F / 4000;
  EXPECT_THAT(share, testing::Pointwise(testing::FloatNear(0.03F), search.Result(random).policy));
}

// Checks the books of a subtree, and returns its number of nodes.
size_t AuditSubtree(const Tree& tree, NodeIndex node, const go::Position& position,
                    std::optional<int> visits) {
  go::MoveList legal;
  position.ListLegalMoves(legal);
  RC_ASSERT(std::ranges::is_permutation(tree.edges(node), legal, {}, &Edge::move));
  size_t nodes = 1;
  int below = 0;
  for (const Edge& edge : tree.edges(node)) {
    RC_ASSERT(edge.pending == 0 && std::abs(edge.value_sum) <= edge.visits + 1e-3);
    below += edge.visits;
    if (&edge - tree.edges(node).data() >= tree.node(node).num_tried) {
      RC_ASSERT(edge.visits == 0 && edge.prior <= tree.candidates(node).back().prior);
    }
    if (edge.child == kNoNode) continue;
    go::Position next = position;
    next.Play(edge.move);
    nodes += AuditSubtree(tree, edge.child, next, edge.visits - 1);
  }
  RC_ASSERT(below == visits.value_or(below));
  return nodes;
}

RC_GTEST_PROP(Search, TheTreeStaysConsistentThroughAGame,
              (uint64_t seed, bool gumbel, bool explore, bool transpositions)) {
  const SearchOptions options = {.algorithm = gumbel ? Algorithm::kGumbel : Algorithm::kPuct,
                                 .readouts = *rc::gen::inRange(1, transpositions ? 200 : 24),
                                 .parallel_leaves = *rc::gen::inRange(1, 6),
                                 .explore = explore,
                                 .puct = {.transpositions = transpositions}};
  Random random(seed);
  go::Position start(5);
  for (uint64_t moves = random.Below(48); moves > 0; --moves)
    start.Play(test::RandomMove(start, random));
  ContactEvaluator evaluator;
  EvaluationCache cache(random.Below(4000), 26);
  LeafBatch batch(evaluator, &cache);
  Search search(start, options);
  for (int turn = 0; turn < 3 && !search.position().game_over(); ++turn) {
    const int reused = search.tree().empty() ? 0 : search.Result(random).visits;
    batch.Finish(search, random);
    const SearchResult result = search.Result(random);
    RC_ASSERT(result.visits == reused + options.readouts);
    RC_ASSERT(go::AsGo(search.position()).Check(result.move) == go::Legality::kLegal &&
              result.policy[result.move] > 0);
    RC_ASSERT(std::abs(std::accumulate(result.policy.begin(), result.policy.end(), 0.0) - 1) <
              1e-5);
    RC_ASSERT(AuditSubtree(search.tree(), 0, go::AsGo(search.position()), std::nullopt) ==
              search.tree().size());
    search.Play(result.move);
  }
}

TEST(Search, KeepsTheSubtreeOfTheMovePlayed) {
  Search search = Searched(go::Position(5), {.readouts = 300});
  const MoveStatistics best = search.Statistics(1)[0];
  search.Play(best.move);
  Random random(1);
  EXPECT_EQ(search.Result(random).visits, best.visits - 1);
  EXPECT_EQ(search.Statistics(1)[0].move, best.variation.at(1));
}

std::vector<float> PolicyAfter(std::string_view moves, EvaluationCache* cache) {
  go::Position position(5);
  test::PlayAll(position, moves);
  Random random(1);
  return Searched(position, {.readouts = 150}, cache).Result(random).policy;
}

RC_GTEST_PROP(LeafBatch, ThreadsShareSearchesWithoutChangingThem, (uint64_t seed, bool gumbel)) {
  const SearchOptions options = {.algorithm = gumbel ? Algorithm::kGumbel : Algorithm::kPuct,
                                 .readouts = *rc::gen::inRange(1, 16),
                                 .parallel_leaves = *rc::gen::inRange(1, 6),
                                 .collision_retries = *rc::gen::inRange(0, 4)};
  const auto policies_with = [&](int threads) {
    Random random(seed);
    go::Position start(5);
    for (uint64_t moves = random.Below(40); moves > 0; --moves)
      start.Play(test::RandomMove(start, random));
    ContactEvaluator evaluator;
    EvaluationCache cache(4000, 26);
    LeafBatch batch(evaluator, &cache);
    ThreadPool pool(threads);
    // The second finds many of the first's leaves in the cache.
    Search first(start, options);
    Search second(start, options);
    batch.Collect(first, random);
    while (!first.done() || !second.done()) {
      batch.Evaluate();
      batch.Deliver();
      batch.Collect(std::array{&first, &second}, random, pool);
    }
    for (const Search* search : {&first, &second}) {
      RC_ASSERT(AuditSubtree(search->tree(), 0, start, options.readouts) == search->tree().size());
    }
    return std::pair(first.Result(random).policy, second.Result(random).policy);
  };
  RC_ASSERT(policies_with(1) == policies_with(2));
}

// Since this evaluator commutes with the symmetries, any slip in undoing one shows.
TEST(LeafBatch, NeitherSymmetriesNorTheCacheChangeTheSearch) {
  EvaluationCache cache(1 << 20, 26);
  for (const char* moves : {"B1 A3", "A2 C1", "D5 E3", "E4 C5", "A4 C5", "B1 A3"}) {
    EXPECT_EQ(PolicyAfter(moves, &cache), PolicyAfter(moves, nullptr)) << moves;
  }
}

TEST(LeafBatch, TheCacheServesMirroredOpeningsOfOneModel) {
  EvaluationCache cache(1 << 20, 26);
  const auto is_cached = [&](std::string_view moves, uint64_t model) {
    go::Position position(5);
    test::PlayAll(position, moves);
    ContactEvaluator evaluator(model);
    LeafBatch batch(evaluator, &cache);
    Search search(position, {.readouts = 1});
    Random random(1);
    batch.Collect(search, random);
    return !search.tree().empty();
  };
  PolicyAfter("B1 A3", &cache);
  EXPECT_TRUE(is_cached("D5 E3", 1));
  EXPECT_FALSE(is_cached("D5 E3", 2));
}

TEST(EvaluationCache, StaysWithinItsSizeAndNeverMixesKeys) {
  EvaluationCache cache(1000, 2);
  EXPECT_EQ(cache.capacity(), 1000 / 24);
  for (int i = 0; i < 500; ++i) cache.Insert(Mix(i), std::vector<float>(2, i), -i);
  int found = 0;
  for (int i = 0; i < 500; ++i) {
    std::vector<float> logits(2);
    float value = 0;
    if (!cache.Find(Mix(i), logits, value)) continue;
    ++found;
    EXPECT_THAT(logits, testing::Each(i));
    EXPECT_EQ(value, -i);
  }
  EXPECT_EQ(found, cache.capacity());
}

}  // namespace
}  // namespace kifumill::mcts
