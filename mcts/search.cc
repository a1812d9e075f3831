#include "mcts/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

#include "mcts/puct.h"

namespace kifumill::mcts {

namespace {

// A network that is sure of winning finds all moves alike, and a short search may never try the one
// that ends the game. In Go that one is a pass, which has rules of its own.
std::optional<game::Move> WinAtOnce(const game::Position& position, std::span<const Edge> edges) {
  if (position.game().is_go()) return std::nullopt;
  game::AnyPosition next;
  for (const Edge& edge : edges) {
    next = position;
    next->Play(edge.move);
    if (next->game_over() && next->result().outcome == Sign(position.to_play())) return edge.move;
  }
  return std::nullopt;
}

}  // namespace

float Surprise(std::span<const Edge> edges, std::span<const float> policy) {
  constexpr float kNegligible = 1e-4F;
  float sum = 0;
  for (const Edge& edge : edges) {
    const float share = policy[edge.move];
    if (share > kNegligible) sum += share * std::log(share / edge.prior);
  }
  return std::max(sum, 0.0F);
}

Search::Search(const game::Position& root, const SearchOptions& options)
    : options_(options), root_(root), strategy_(MakeStrategy(options)) {}

bool Search::SelectLeaf(Leaf& leaf, Random& random) {
  if (tree_.empty() && pending_ > 0) return false;
  if (!tree_.empty() && !std::exchange(has_begun_, true)) {
    strategy_->Begin(tree_, *root_, options_.readouts, random);
  }

  // Near a game's end few readouts need the network; the caller must still get to see its clock.
  constexpr int kMaxReadoutsPerCall = 256;
  for (int readout = 0; readout < kMaxReadoutsPerCall; ++readout) {
    if (pending_ >= options_.parallel_leaves || finished_ + pending_ >= options_.readouts) break;
    if (!DescendPastCollisions(leaf)) return false;
    for (const int32_t edge : leaf.path) ++tree_.edge(edge).pending;
    if (!leaf.path.empty()) strategy_->CountReadout();

    if (leaf.path.empty() || !leaf.position->game_over()) {
      leaf.position->ListLegalMoves(leaf.moves);
      if (!bans_.empty()) ApplyBans(leaf);
      if (uses_transpositions()) {
        leaf.key = TranspositionKey(*leaf.position, leaf.moves);
        if (const NodeIndex twin = transpositions_.Find(leaf.key); twin != kNoNode) {
          ExpandLike(leaf, twin);
          continue;
        }
      }
      ++pending_;
      return true;
    }
    const game::Result result = leaf.position->result();
    const float score = result.score.value_or(0);
    Backup(leaf, result.outcome + point_worth() * score, score);
  }
  return false;
}

bool Search::Descend(Leaf& leaf) {
  leaf.position = *root_;
  leaf.path.clear();
  leaf.signs.clear();
  for (NodeIndex node = tree_.empty() ? kNoNode : 0; node != kNoNode;) {
    const std::optional<int> offset = strategy_->Select(tree_, node, *leaf.position, pending_ > 0);
    if (!offset) return false;
    const Edge& edge = tree_.edge(leaf.path.emplace_back(tree_.Try(node, *offset)));
    if (edge.child == kNoNode && edge.pending > 0) return false;
    leaf.signs.push_back(Sign(leaf.position->to_play()));
    leaf.position->Play(edge.move);
    node = edge.child;
  }
  return true;
}

// Each failed descent leaves its virtual losses for the next, until one is led elsewhere.
bool Search::DescendPastCollisions(Leaf& leaf) {
  std::vector<int32_t> discouraged;
  bool found = Descend(leaf);
  for (int retry = 0; !found && retry < options_.collision_retries; ++retry) {
    for (const int32_t edge : leaf.path) ++tree_.edge(discouraged.emplace_back(edge)).pending;
    found = Descend(leaf);
  }
  for (const int32_t edge : discouraged) --tree_.edge(edge).pending;
  return found;
}

void Search::ApplyBans(Leaf& leaf) const {
  std::bitset<game::kMaxMoves> banned;
  for (const Ban& ban : bans_) {
    if (ban.color == leaf.position->to_play() && std::ssize(leaf.path) < ban.depth) {
      banned |= ban.moves;
    }
  }
  game::MoveList allowed;
  for (const game::Move move : leaf.moves) {
    if (!banned[move]) allowed.push_back(move);
  }
  if (allowed.size() == 0) allowed.push_back(root_->game().moves() - 1);
  leaf.moves = allowed;
}

void Search::Expand(const Leaf& leaf, std::span<const float> logits, float value,
                    std::optional<float> score) {
  has_scores_ = score.has_value();
  const float lead = score && std::isfinite(*score) ? *score : 0;
  value = (std::isnan(value) ? 0 : std::clamp(value, -1.0F, 1.0F)) + point_worth() * lead;
  const float sign = Sign(leaf.position->to_play());
  const NodeIndex node =
      tree_.AddNode(value * sign, std::span(leaf.moves.begin(), leaf.moves.end()), logits,
                    lead * sign, strategy_->policy_temperature());
  --pending_;
  if (!leaf.path.empty()) Attach(leaf, node);
}

bool Search::uses_transpositions() const {
  return options_.algorithm == Algorithm::kPuct && options_.puct.transpositions &&
         root_->StateKey();
}

void Search::ExpandLike(const Leaf& leaf, NodeIndex twin) {
  std::array<float, game::kMaxMoves> logits;
  float value_sum = tree_.node(twin).value;
  float score_sum = tree_.node(twin).score;
  float count = 1;
  for (const Edge& edge : tree_.edges(twin)) {
    logits[edge.move] = std::log(edge.prior);
    value_sum += edge.value_sum;
    score_sum += edge.score_sum;
    count += static_cast<float>(edge.visits);
  }
  const std::span moves(leaf.moves.begin(), leaf.moves.end());
  Attach(leaf, tree_.AddNode(value_sum / count, moves, logits, score_sum / count));
}

void Search::Attach(const Leaf& leaf, NodeIndex node) {
  tree_.set_key(node, leaf.key);
  tree_.edge(leaf.path.back()).child = node;
  const float sign = Sign(leaf.position->to_play());
  Backup(leaf, sign * tree_.node(node).value, sign * tree_.node(node).score);
}

float Search::point_worth() const {
  return has_scores_ ? options_.score_utility / static_cast<float>(root_->game().width()) : 0;
}

void Search::Backup(const Leaf& leaf, float black_value, float black_score) {
  for (size_t step = 0; step < leaf.path.size(); ++step) {
    Edge& edge = tree_.edge(leaf.path[step]);
    const float sign = leaf.signs[step];
    --edge.pending;
    ++edge.visits;
    edge.value_sum += sign * black_value;
    edge.squared_value_sum += black_value * black_value;
    edge.score_sum += sign * black_score;
  }
  if (uses_transpositions()) {
    for (const int32_t edge : leaf.path) transpositions_.Note(tree_, tree_.edge(edge));
  }
  ++finished_;
}

SearchResult Search::Result(Random& random) const {
  CHECK(!tree_.empty() && pending_ == 0);
  const std::span edges = tree_.edges(0);
  Choice choice = strategy_->Choose(tree_, *root_, has_begun_, random);
  SearchResult result = {.move = choice.move,
                         .policy = std::move(choice.policy),
                         .value = tree_.node(0).value,
                         .visits = 0};
  for (const Edge& edge : edges) {
    result.visits += edge.visits;
    result.value += edge.value_sum;
  }
  result.value *= Sign(root_->to_play()) / static_cast<float>(1 + result.visits);
  result.score = Score();
  result.value = std::clamp(result.value - point_worth() * result.score.value_or(0), -1.0F, 1.0F);
  if (const std::optional<game::Move> win = WinAtOnce(*root_, edges)) {
    result.move = *win;
    result.value = Sign(root_->to_play());
    std::ranges::fill(result.policy, 0);
    result.policy[*win] = 1;
  }
  result.surprise = Surprise(edges, result.policy);
  return result;
}

std::optional<float> Search::Score() const {
  if (!has_scores_) return std::nullopt;
  float sum = tree_.node(0).score;
  int count = 1;
  for (const Edge& edge : tree_.candidates(0)) {
    sum += edge.score_sum;
    count += edge.visits;
  }
  return Sign(root_->to_play()) * sum / static_cast<float>(count);
}

std::vector<MoveStatistics> Search::Statistics(size_t max_moves) const {
  std::vector<Edge> edges;
  std::ranges::copy_if(tree_.candidates(0), std::back_inserter(edges), &Edge::visits);
  std::ranges::stable_sort(edges, std::greater(),
                           [](const Edge& e) { return std::pair(e.visits, e.value_sum); });
  if (!edges.empty()) {
    const game::Move chosen = strategy_->Favorite(edges);
    std::ranges::stable_partition(edges, [&](const Edge& e) { return e.move == chosen; });
  }
  edges.resize(std::min(edges.size(), max_moves));

  std::vector<MoveStatistics> statistics;
  for (const Edge& edge : edges) {
    const float score = edge.score_sum / static_cast<float>(edge.visits);
    statistics.push_back(
        {.move = edge.move,
         .visits = edge.visits,
         .prior = edge.prior,
         .value = std::clamp(edge.mean_value() - point_worth() * score, -1.0F, 1.0F),
         .variation = {},
         .score = has_scores_ ? std::optional(score) : std::nullopt});
    for (const Edge* step = &edge; step && step->visits > 0;) {
      statistics.back().variation.push_back(step->move);
      step = step->child == kNoNode ? nullptr : &MostVisited(tree_.candidates(step->child));
    }
  }
  return statistics;
}

void Search::SetLastTemperature(float temperature) {
  CHECK(!has_begun_);
  if (std::exchange(options_.last_temperature, temperature) == temperature) return;
  strategy_ = MakeStrategy(options_);
}

void Search::Restart(int readouts) {
  CHECK_EQ(pending_, 0);
  options_.readouts = readouts;
  has_begun_ = false;
  finished_ = 0;
}

void Search::Play(game::Move move) {
  Restart(options_.readouts);
  root_->Play(move);
  tree_.Descend(move);
  if (uses_transpositions()) transpositions_ = Transpositions(tree_);
}

void Search::Reset(const game::Position& root) {
  root_ = root;
  DropTree();
}

void Search::SetBans(std::vector<Ban> bans) {
  if (bans == bans_) return;
  bans_ = std::move(bans);
  DropTree();
}

void Search::DropTree() {
  Restart(options_.readouts);
  tree_.Clear();
  transpositions_ = {};
}

std::string FormatStatistics(std::span<const MoveStatistics> statistics, const game::Game& game) {
  std::string text = "move visits  value  prior  variation";
  for (const MoveStatistics& entry : statistics) {
    text += fmt::format("\n{:<4} {:>6} {:>6.3f} {:>6.3f} ", game.MoveName(entry.move), entry.visits,
                        entry.value, entry.prior);
    for (const game::Move move : entry.variation) text += ' ' + game.MoveName(move);
  }
  return text;
}

}  // namespace kifumill::mcts
