// Edit distance with block shifts, after Snover et al. (2006), against a sentence or a confusion network.
#pragma once

#include <vector>

#include "confusion/words.h"
#include "deadline.h"

namespace plait::confusion {

// What a hypothesis is aligned to: a row of slots, each of which matches some words.
struct Target {
  std::vector<std::vector<int>> places;  // by word: the slots that match it, ascending
  std::vector<int> skip_costs;           // by slot: the cost of giving it no word

  static Target of(const Words& sentence, int skip_cost);
  int size() const { return static_cast<int>(skip_costs.size()); }
  const std::vector<int>& places_of(Word word) const;
  bool matches(Word word, int slot) const;
};

// The defaults are those of tercom and sacrebleu.
struct TerSettings {
  int substitution = 1;
  int insertion = 1;
  int shift = 1;
  int band = 25;          // only this many slots either side of the diagonal are searched
  int max_trials = 1000;  // the search for shifts ends once it has tried this many
};

constexpr int kNone = -1;

// One column of an alignment. An insertion has no slot, and a skipped slot has no word.
struct Link {
  int word;  // a position in the hypothesis as it was given
  int slot;
};

struct TerAlignment {
  int cost;
  std::vector<Link> links;  // in the order of the slots
};

// Past the deadline no more shifts are tried.
TerAlignment align_by_ter(const Words& hypothesis, const Target& target, const TerSettings& settings,
                          const Deadline& deadline);

}  // namespace plait::confusion
