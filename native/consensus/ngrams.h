// The 1- to 4-grams of one pool's candidates, and who holds each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace plait::consensus {

using Words = std::vector<int>;  // a candidate, between two kEdge words
using Holders = uint64_t;        // a bit a candidate

constexpr int kOrder = 4;
constexpr int kEdge = 0;  // the word that stands before and after each candidate
constexpr int kNone = -1;
constexpr size_t kMostCandidates = 64;

// An n-gram's id is below `size()`. A word's 1-gram has the word's own id.
struct Ngram {
  int order = 1;
  int prefix = kNone;  // without its last word
  int suffix = kNone;  // without its first word
  int last_word = kNone;
  int first_row = 0;  // its k-th occurrence in a text is row `first_row + k`
  int rows = 0;       // the most that any one candidate has of it
};

class Ngrams {
 public:
  // Every word is below `word_count`.
  Ngrams(std::vector<Words> candidates, int word_count);

  const std::vector<Words>& candidates() const { return candidates_; }
  int word_count() const { return word_count_; }
  int size() const { return static_cast<int>(ngrams_.size()); }
  const Ngram& operator[](int id) const { return ngrams_[id]; }

  // Rows are sorted by order.
  int row_count() const { return static_cast<int>(holders_.size()); }
  Holders holders(int row) const { return holders_[row]; }

  // The row of an n-gram's k-th occurrence, or of its last if it has fewer.
  int row(int id, int k) const { return ngrams_[id].first_row + std::min(k, ngrams_[id].rows - 1); }

  // The n-gram `prefix` followed by `word`; kNone if no candidate has it.
  int extend(int prefix, int word) const { return prefix == kNone ? kNone : slots_[find(prefix, word)]; }

 private:
  size_t find(int prefix, int word) const {
    size_t at =
        (static_cast<uint64_t>(prefix) << 32 | static_cast<uint32_t>(word)) * 0x9E3779B97F4A7C15 >> 32;
    for (;; ++at) {
      int id = slots_[at &= slots_.size() - 1];
      if (id == kNone || (ngrams_[id].prefix == prefix && ngrams_[id].last_word == word)) return at;
    }
  }
  std::vector<Words> lengthen(const std::vector<Words>& shorter, int order);
  void add_rows(const std::vector<Words>& ids, int first_id);

  std::vector<Words> candidates_;
  int word_count_;
  std::vector<Ngram> ngrams_;
  std::vector<int> slots_;  // an open-addressed table of the longer n-grams
  std::vector<Holders> holders_;
};

}  // namespace plait::consensus
