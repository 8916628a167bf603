// Dependency trees over positions, and what a run of neighbouring words is in them.
#pragma once

#include <vector>

namespace plait::treelet {

struct Span {
  int start = 0, end = 0;
  int size() const { return end - start; }
  bool holds(int position) const { return start <= position && position < end; }
  bool holds(Span other) const { return start <= other.start && other.end <= end; }
  bool operator==(const Span&) const = default;
};

enum Kind : int {
  kConnected,  // a treelet
  kSiblings,   // treelets that a wildcard root joins
  kFragment,   // pieces with different heads
};

struct Shape {
  int top;  // the word nearest the root
  Kind kind;
  // Words outside depend on its one top at most, so it can move without tearing a subtree.
  bool closed;
};

// One sentence, or a whole corpus end to end. Arcs may cross.
class Tree {
 public:
  // A root's head is -1. Throws if a head is out of range, or heads form a cycle.
  explicit Tree(std::vector<int> heads);

  int size() const { return int(heads_.size()); }
  int head(int word) const { return heads_[word]; }
  const std::vector<int>& depths() const { return depths_; }
  // From a word's first dependent to its last, itself included.
  Span family(int word) const { return families_[word]; }
  bool holds(Span span) const { return 0 <= span.start && span.start < span.end && span.end <= size(); }
  Shape shape(Span span) const;

 private:
  std::vector<int> heads_, depths_;
  std::vector<Span> families_;
};

}  // namespace plait::treelet
