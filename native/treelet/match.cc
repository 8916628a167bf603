#include "treelet/match.h"

#include <algorithm>

#include "require.h"

namespace plait::treelet {
namespace {

struct Matcher {
  // Reads on from a node that was reached over `place`, with `slots` of its slots filled.
  void extend(int node, Place place, int slots) {
    const int at = place.span.end;
    if (row_starts[node] < row_starts[node + 1] && at > place.span.start &&
        (slots == 0 || tree.shape(place.span).kind != kFragment))
      found.push_back({place, node});
    const int limit = std::min(tree.size(), place.span.start + kWidestMatch);
    if (at == limit) return;
    ++place.span.end;
    follow(node, labels[at].form, place, slots);
    if (slots == kMostSlots || (slots > 0 && place.slots[slots - 1].end == at)) return;
    for (; place.span.end <= limit; ++place.span.end) {
      place.slots[slots] = {at, place.span.end};
      const Shape shape = tree.shape(place.slots[slots]);
      if (shape.kind != kFragment) follow(node, wildcard, place, slots + 1);
      if (shape.kind != kConnected) continue;
      follow(node, labels[shape.top].tag, place, slots + 1);
      follow(node, labels[shape.top].lemma, place, slots + 1);
    }
  }

  void follow(int node, int symbol, const Place& place, int slots) {
    if (symbol < 0) return;
    const std::int64_t key = std::int64_t{node} << 32 | symbol;
    const auto next = std::ranges::lower_bound(trie, key);
    if (next != trie.end() && *next == key) extend(int(next - trie.begin()) + 1, place, slots);
  }

  const Tree& tree;
  std::span<const Labels> labels;
  int wildcard;
  std::span<const std::int64_t> trie, row_starts;
  std::vector<Match> found;
};

}  // namespace

std::vector<Match> match(const Tree& tree, std::span<const Labels> labels, int wildcard,
                         std::span<const std::int64_t> trie, std::span<const std::int64_t> row_starts) {
  require(std::ssize(labels) == tree.size() && row_starts.size() == trie.size() + 2,
          "the arrays do not match");
  Matcher matcher{tree, labels, wildcard, trie, row_starts, {}};
  for (int start = 0; start < tree.size(); ++start) matcher.extend(0, {{start, start}, {}}, 0);
  return std::move(matcher.found);
}

}  // namespace plait::treelet
