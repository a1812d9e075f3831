#include "mcts/search.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <glog/logging.h>

#include "go/scoring.h"

namespace kifumill::mcts {
namespace {

go::Move DrawByVisits(std::span<const Edge> edges, int visits, Random& random) {
  auto draw = static_cast<int>(random.Below(visits));
  return std::ranges::find_if(edges, [&](const Edge& edge) { return (draw -= edge.visits) < 0; })
      ->move;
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

Search::Search(const go::Position& root, const SearchOptions& options)
    : options_(options), root_(root) {}

bool Search::SelectLeaf(Leaf& leaf, Random& random) {
  if (tree_.empty() && pending_ > 0) return false;
  if (!tree_.empty() && !root_prepared_) PrepareRoot(random);

  // Near a game's end few readouts need the network; the caller must still get to see its clock.
  constexpr int kMaxEndingsPerCall = 256;
  for (int endings = 0; endings < kMaxEndingsPerCall; ++endings) {
    if (pending_ >= options_.parallel_leaves || finished_ + pending_ >= options_.readouts) break;
    leaf.position = root_;
    leaf.path.clear();
    for (NodeIndex node = tree_.empty() ? kNoNode : 0; node != kNoNode;) {
      const std::optional<int> offset = SelectEdge(node, leaf.position);
      if (!offset) return false;
      const Edge& edge = tree_.edge(leaf.path.emplace_back(tree_.Try(node, *offset)));
      if (edge.child == kNoNode && edge.pending > 0) return false;
      leaf.position.Play(edge.move);
      node = edge.child;
    }
    for (const int32_t edge : leaf.path) ++tree_.edge(edge).pending;
    if (options_.algorithm == Algorithm::kGumbel && !leaf.path.empty()) halving_.Advance();

    if (leaf.path.empty() || !leaf.position.game_over()) {
      leaf.position.ListLegalMoves(leaf.moves);
      if (!bans_.empty()) ApplyBans(leaf);
      ++pending_;
      return true;
    }
    const float score = go::Score(leaf.position);
    Backup(leaf.path, go::OutcomeOf(score) + point_worth() * score, score);
  }
  return false;
}

void Search::ApplyBans(Leaf& leaf) const {
  std::bitset<go::kMaxMoves> banned;
  for (const Ban& ban : bans_) {
    if (ban.color == leaf.position.to_play() && std::ssize(leaf.path) < ban.depth) {
      banned |= ban.moves;
    }
  }
  go::MoveList allowed;
  for (const go::Move move : leaf.moves) {
    if (!banned[move]) allowed.push_back(move);
  }
  if (allowed.size() == 0) allowed.push_back(leaf.position.pass());
  leaf.moves = allowed;
}

void Search::Expand(const Leaf& leaf, std::span<const float> logits, float value,
                    std::optional<float> score) {
  has_scores_ = score.has_value();
  const float lead = score && std::isfinite(*score) ? *score : 0;
  value = (std::isnan(value) ? 0 : std::clamp(value, -1.0F, 1.0F)) + point_worth() * lead;
  const float sign = Sign(leaf.position.to_play());
  const NodeIndex node = tree_.AddNode(
      value * sign, std::span(leaf.moves.begin(), leaf.moves.end()), logits, lead * sign,
      options_.algorithm == Algorithm::kPuct ? options_.puct.policy_temperature : 1);
  --pending_;
  if (leaf.path.empty()) return;
  tree_.edge(leaf.path.back()).child = node;
  Backup(leaf.path, value, lead);
}

float Search::point_worth() const {
  return has_scores_ ? options_.score_utility / static_cast<float>(root_.size()) : 0;
}

void Search::PrepareRoot(Random& random) {
  root_prepared_ = true;
  if (options_.algorithm == Algorithm::kGumbel) {
    halving_.Start(tree_, options_.readouts, options_.considered_moves,
                   options_.explore ? &random : nullptr,
                   TemperatureAt(root_.move_number(), root_.size(), options_.last_temperature));
  } else if (options_.explore) {
    MixNoise(tree_.edges(0), options_.noise_fraction, root_.size(), random);
    tree_.PromoteBestUntried(0);
  }
}

std::optional<int> Search::SelectEdge(NodeIndex node, const go::Position& position) {
  const float value = tree_.node(node).value;
  if (options_.algorithm == Algorithm::kGumbel) {
    return node == 0 ? halving_.Peek(tree_, pending_ > 0)
                     : SelectGumbel(tree_.candidates(node), value);
  }
  // A pass must not look good merely because the search never tried passing back.
  // Nor may it be overlooked where it is the one move that costs no point.
  if (position.consecutive_passes() > 0 || (node == 0 && position.rules().counts_territory())) {
    const std::span edges = tree_.edges(node);
    const auto pass = std::ranges::find(edges, position.pass(), &Edge::move);
    if (pass != edges.end() && pass->visits == 0) return pass - edges.begin();
  }
  return SelectPuct(tree_.candidates(node), value, options_.puct);
}

void Search::Backup(std::span<const int32_t> path, float black_value, float black_score) {
  float sign = Sign(root_.to_play());
  for (const int32_t index : path) {
    Edge& edge = tree_.edge(index);
    --edge.pending;
    ++edge.visits;
    edge.value_sum += sign * black_value;
    edge.squared_value_sum += black_value * black_value;
    edge.score_sum += sign * black_score;
    sign = -sign;
  }
  ++finished_;
}

SearchResult Search::Result(Random& random) const {
  CHECK(!tree_.empty() && pending_ == 0);
  const std::span edges = tree_.edges(0);
  SearchResult result = {SurestEdge(edges, options_.puct.lcb_errors).move,
                         std::vector<float>(root_.pass() + 1), tree_.node(0).value, 0};
  for (const Edge& edge : edges) {
    result.visits += edge.visits;
    result.value += edge.value_sum;
  }
  result.value *= Sign(root_.to_play()) / static_cast<float>(1 + result.visits);
  result.score = Score();
  result.value = std::clamp(result.value - point_worth() * result.score.value_or(0), -1.0F, 1.0F);

  if (options_.algorithm == Algorithm::kGumbel || result.visits == 0) {
    const std::vector<float> policy = ImprovedPolicy(edges, tree_.node(0).value);
    for (size_t i = 0; i < edges.size(); ++i) result.policy[edges[i].move] = policy[i];
    if (options_.algorithm == Algorithm::kGumbel && root_prepared_)
      result.move = edges[halving_.Choose(tree_)].move;
  } else {
    for (const Edge& edge : edges)
      result.policy[edge.move] = static_cast<float>(edge.visits) / result.visits;
    if (options_.explore && root_.move_number() < NumSoftPickMoves(root_.size())) {
      result.move = DrawByVisits(edges, result.visits, random);
    }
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
  return Sign(root_.to_play()) * sum / static_cast<float>(count);
}

std::vector<MoveStatistics> Search::Statistics(size_t max_moves) const {
  std::vector<Edge> edges;
  std::ranges::copy_if(tree_.candidates(0), std::back_inserter(edges), &Edge::visits);
  std::ranges::stable_sort(edges, std::greater(),
                           [](const Edge& e) { return std::pair(e.visits, e.value_sum); });
  if (!edges.empty() && options_.algorithm == Algorithm::kPuct) {
    const go::Move chosen = SurestEdge(edges, options_.puct.lcb_errors).move;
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

void Search::Restart(int readouts) {
  CHECK_EQ(pending_, 0);
  options_.readouts = readouts;
  root_prepared_ = false;
  finished_ = 0;
}

void Search::Play(go::Move move) {
  Restart(options_.readouts);
  root_.Play(move);
  tree_.Descend(move);
}

void Search::Reset(const go::Position& root) {
  Restart(options_.readouts);
  root_ = root;
  tree_.Clear();
}

void Search::SetBans(std::vector<Ban> bans) {
  if (bans == bans_) return;
  bans_ = std::move(bans);
  Restart(options_.readouts);
  tree_.Clear();
}

std::string FormatStatistics(std::span<const MoveStatistics> statistics, int board_size) {
  std::string text = "move visits  value  prior  variation";
  for (const MoveStatistics& entry : statistics) {
    text += fmt::format("\n{:<4} {:>6} {:>6.3f} {:>6.3f} ", go::FormatMove(entry.move, board_size),
                        entry.visits, entry.value, entry.prior);
    for (const go::Move move : entry.variation) text += ' ' + go::FormatMove(move, board_size);
  }
  return text;
}

}  // namespace kifumill::mcts
