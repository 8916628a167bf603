// Finding a sentence's phrases in a memory-mapped table.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "align/sentences.h"

namespace plait::phrases {

// Sorted keys of (parent node, word). Key k leads to node k + 1, and node 0 is the empty phrase.
using Trie = std::span<const int64_t>;

struct Table {
  Trie sources, targets;
  std::span<const int64_t> row_starts;  // by source node
  align::Words row_targets;             // the target node of each row
};

struct Matches {
  std::vector<int32_t> starts, ends, rows, words;
  std::vector<int64_t> word_starts{0};
};

// The first `limit` rows of every span. The table is checked as it is read, so loading it costs nothing.
Matches look_up(const Table& table, align::Words sentence, int64_t limit);

}  // namespace plait::phrases
