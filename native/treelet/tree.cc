#include "treelet/tree.h"

#include <algorithm>

#include "require.h"

namespace plait::treelet {

Tree::Tree(std::vector<int> heads) : heads_(std::move(heads)), depths_(heads_.size(), -1) {
  for (int word = 0; word < size(); ++word) {
    require(-1 <= head(word) && head(word) < size(), "a head is outside the tree");
    families_.push_back({word, word + 1});
  }
  std::vector<int> path;
  for (int word = 0; word < size(); ++word) {
    int above = word;
    for (; above >= 0 && depths_[above] < 0; above = head(above)) {
      path.push_back(above);
      require(int(path.size()) <= size(), "the heads form a cycle");
    }
    for (int depth = above < 0 ? 0 : depths_[above] + 1; !path.empty(); path.pop_back())
      depths_[path.back()] = depth++;
    if (head(word) < 0) continue;
    Span& family = families_[head(word)];
    family = {std::min(family.start, word), std::max(family.end, word + 1)};
  }
}

Shape Tree::shape(Span span) const {
  Shape shape{-1, kConnected, true};
  for (int word = span.start; word < span.end; ++word) {
    if (span.holds(head(word))) continue;
    if (shape.top >= 0)
      shape.kind = std::max(shape.kind, head(word) == head(shape.top) ? kSiblings : kFragment);
    if (shape.top < 0 || depths_[word] < depths_[shape.top]) shape.top = word;
  }
  shape.closed = shape.kind != kFragment;
  for (int word = span.start; word < span.end; ++word)
    shape.closed &= span.holds(family(word)) || (word == shape.top && shape.kind == kConnected);
  return shape;
}

}  // namespace plait::treelet
