// A text aligned with every candidate of its pool, which tells the safe edits from the unsafe.
#pragma once

#include <span>

#include "consensus/diff.h"

namespace plait::consensus {

// What a word is to the guards; flags. combiner/strategies/consensus/words.py assigns them.
enum Role : uint8_t {
  kWord = 1,          // not punctuation
  kContent = 2,       // long enough to carry meaning
  kGuarded = 4,       // a number, a negation, or a word of the source, such as a name
  kMark = 8,          // a quote or a bracket
  kStop = 16,         // ends a sentence
  kAbbreviable = 32,  // a stop after it may not end a sentence
  kContinuing = 64,   // a stop before it ends no sentence
};

struct Pool {
  const Ngrams& ngrams;
  std::span<const uint8_t> roles;  // by word
  std::span<const int> stems;      // by word; words that share one are taken for forms of one word
  std::span<const float> trust;    // by candidate; sums to 1
};

// The donor's side of `hunk` replaces ours.
struct Edit {
  int donor;
  Hunk hunk;
};

class Survey {
 public:
  Survey(const Pool& pool, const Words& text);

  int sentence(int position) const { return sentences_[position]; }
  int sentence_count() const { return sentences_.back() + 1; }

  // Replacing a sentence by the donor's, and replacing a few neighbouring hunks, where that is safe.
  std::vector<Edit> safe_edits(int donor) const;

  // Whether the text would have the same quotes and brackets as before, or just the donor's.
  static bool keeps_marks(const Pool& pool, const Words& text, const Edit& edit);

 private:
  void align(int candidate, Differ& differ);
  void find_sentences();
  bool swappable(const Edit& edit) const;
  bool witnessed(const Edit& edit) const;
  bool is_synonym(const Edit& edit) const;
  bool shares_sentence(Holders witnesses, const Hunk& hunk) const;
  bool moves_half(const Edit& edit, std::vector<int>& surplus) const;
  Holders holding(std::span<const int> words, const Hunk& hunk) const;
  double trust(Holders holders) const;
  std::span<const int> ours(const Edit& edit) const;
  std::span<const int> theirs(const Edit& edit) const;
  int count(std::span<const int> words, Role role) const;

  const Pool& pool_;
  const Words text_;
  std::vector<std::vector<Hunk>> hunks_;  // by candidate
  std::vector<Words> partners_;           // by candidate and position: the matching position, or kNone
  std::vector<Holders> agreeing_;         // by position: who has this word here
  std::vector<Holders> unbroken_;         // by position: who adds no word just before it
  std::vector<int> sentences_;            // by position
};

}  // namespace plait::consensus
