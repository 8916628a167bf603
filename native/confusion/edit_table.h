// Banded edit distance that can cheaply rescore a hypothesis of which only a stretch has changed.
#pragma once

#include <span>
#include <vector>

#include "confusion/ter.h"

namespace plait::confusion {

// Row i holds, for each number of slots in its band, the cost of the first i words (forward) and of the
// remaining words (backward). A change within words [from, to) is scored by recomputing only those rows.
class EditTable {
 public:
  // The table keeps referring to all three.
  EditTable(const Words& words, const Target& target, const TerSettings& settings);

  // To be called when the words [from, to) have changed.
  void update(int from, int to);
  int cost() const { return forward_.back(); }
  std::vector<Link> trace() const;
  // The cost if the words from position `from` on were `stretch`.
  int cost_with(int from, std::span<const Word> stretch);

 private:
  struct Band {
    int begin, end;
    std::size_t offset;
    int width() const { return end - begin; }
  };

  void step_forward(int row, Word word, const int* above, int* out);
  void step_backward(int row, Word word, const int* below, int* out);
  void price(Word word, int begin, int end);
  int forward_at(int row, int slots) const;

  const Words& words_;
  const Target& target_;
  const TerSettings& settings_;
  std::vector<Band> bands_;
  std::vector<int> forward_, backward_;
  std::vector<int> prices_;  // by slot: the cost of placing the current word there
  std::vector<int> one_, other_;
  int reversed_from_;  // earlier backward rows are stale, and are computed only if needed
};

}  // namespace plait::confusion
