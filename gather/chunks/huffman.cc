#include "gather/chunks/huffman.h"

#include <algorithm>
#include <array>
#include <utility>

namespace kifumill::gather {
namespace {

// The depth of each symbol in Huffman's tree; 0 for those of no weight.
std::vector<int> TreeDepths(std::span<const uint32_t> weights) {
  using Node = std::pair<uint64_t, size_t>;  // Weight and number.
  std::vector<Node> nodes;
  for (size_t symbol = 0; symbol < weights.size(); ++symbol) {
    if (weights[symbol] > 0) nodes.emplace_back(weights[symbol], symbol);
  }
  std::ranges::sort(nodes);

  // Branches are made in order of weight, so the lightest node is the next leaf or the next branch.
  const size_t leaves = nodes.size();
  std::vector<size_t> parents(weights.size());
  for (size_t leaf = 0, branch = leaves; nodes.size() < 2 * leaves - 1;) {
    uint64_t weight = 0;
    for (int child = 0; child < 2; ++child) {
      const bool take_leaf =
          leaf < leaves && (branch == nodes.size() || nodes[leaf] < nodes[branch]);
      const Node lightest = nodes[take_leaf ? leaf++ : branch++];
      weight += lightest.first;
      parents[lightest.second] = parents.size();
    }
    nodes.emplace_back(weight, parents.size());
    parents.push_back(0);
  }
  std::vector<int> depths(parents.size());
  for (size_t node = parents.size(); node-- > 0;) {
    if (parents[node] != 0) depths[node] = depths[parents[node]] + 1;
  }
  depths.resize(weights.size());
  return depths;
}

}  // namespace

std::vector<Code> HuffmanCode(std::span<const uint32_t> counts) {
  std::vector<uint32_t> weights(counts.begin(), counts.end());
  for (uint32_t& weight : std::span(weights).first(2)) weight = std::max(weight, 1U);
  for (;;) {
    const std::vector<int> lengths = TreeDepths(weights);
    if (std::ranges::max(lengths) <= kMaxCodeLength) return CanonicalCode(lengths);
    // Rare symbols gain on common ones, which flattens the tree.
    for (uint32_t& weight : weights) weight = (weight + 3) / 4;
  }
}

std::vector<Code> CanonicalCode(std::span<const int> lengths) {
  std::array<uint32_t, kMaxCodeLength + 2> next{};
  for (const int length : lengths) next[length + 1] += length > 0;
  for (int length = 1; length <= kMaxCodeLength; ++length) {
    next[length] = (next[length - 1] + next[length]) * 2;
  }
  std::vector<Code> codes;
  codes.reserve(lengths.size());
  for (const int length : lengths) {
    const uint32_t value = next[length]++;
    Code& code = codes.emplace_back(0, length);
    for (int bit = 0; bit < length; ++bit) code.bits = code.bits << 1 | (value >> bit & 1);
  }
  return codes;
}

}  // namespace kifumill::gather
