// Two alignment models, one a direction, trained to agree (Liang et al. 2006).
//
// Both directions count the product of their posteriors, so one table of counts serves both. The two
// languages share their word numbers, which lets equal words attract each other even when unknown.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "align/key_index.h"
#include "align/posteriors.h"
#include "align/sentences.h"

namespace plait::align {

// Expected counts, in fixed point: sums of integers do not depend on the order in which threads add.
class Tally {
 public:
  explicit Tally(size_t size) : units_(size) {}
  Tally(const Tally&) = delete;
  void add(size_t at, double count);
  std::vector<float> counts() const;

 private:
  std::vector<std::atomic<int64_t>> units_;
};

struct Expectations {
  explicit Expectations(size_t pair_count) : pair_count(pair_count), pairs(pair_count) {}
  size_t pair_count;
  Tally pairs;
  Tally jumps{2 * Jumps().size()};
};

// The keys of all words that meet in a sentence pair.
std::vector<int64_t> meeting_pairs(const Sentences& source, const Sentences& target);

class Model {
 public:
  // `counts` go with `keys`. `frequencies` has every word's count in the source, then in the target.
  // `jumps` has the forward direction's counts, then the backward's; without any, this is Model 1.
  Model(std::span<const int64_t> keys, std::span<const float> counts, std::span<const float> frequencies,
        std::span<const float> jumps);

  // Adds what sentence pairs [first, last) expect. Several threads may do so at once.
  void expect(const Sentences& source, const Sentences& target, size_t first, size_t last,
              Expectations& expectations) const;
  std::vector<int32_t> align(Words source, Words target) const;

 private:
  struct Word {
    double unigram, null;  // its probability anywhere, and from the empty word
    double share;          // one over the smoothed count of its links
  };
  struct Side {
    std::vector<Word> words;  // the last stands for all unknown words
    Jumps jumps;
    const Word& operator[](int32_t word) const;
  };
  struct Posteriors {
    Grid forward, backward;
    std::vector<int32_t> pairs;  // the index of each cell of `backward` among the keys
    Jumps forward_jumps{}, backward_jumps{};
  };

  static Side estimate(std::span<const float> frequencies, const std::vector<double>& linked);
  void infer(Words source, Words target, Posteriors& posteriors) const;

  KeyIndex index_;
  std::vector<float> counts_;
  Side source_, target_;
  bool is_hmm_;
};

}  // namespace plait::align
