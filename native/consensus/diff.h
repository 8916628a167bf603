// The differences between two texts, around their longest common subsequence.
#pragma once

#include "consensus/ngrams.h"

namespace plait::consensus {

// Our words [begin, end) stand where their words [their_begin, their_end) do. Either run may be empty.
struct Hunk {
  int begin, end, their_begin, their_end;
};

// Compares one text with many, in O(length * their length / 64) each (Hyyro 2004, bit-parallel LCS).
class Differ {
 public:
  Differ(const Words& ours, int word_count);

  // In text order. The edges always match, so each hunk has a common word on both sides.
  std::vector<Hunk> hunks(const Words& theirs);

 private:
  Words ours_;
  size_t blocks_;
  std::vector<size_t> offsets_;      // by word, into `positions_`; the words we lack share the first
  std::vector<uint64_t> positions_;  // a bit for each place where we have the word
  std::vector<uint64_t> columns_;    // by their prefix: a clear bit where our next word lengthens the LCS
};

}  // namespace plait::consensus
