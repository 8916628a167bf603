// Batch MIRA (Cherry and Foster 2012), with hope and fear measured against a decaying background corpus.
#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "tuning/bleu.h"

namespace plait {

// One segment's candidates, gathered over decoding rounds; distinct in words or features.
class CandidatePool {
 public:
  // `spellings` gives the tokens that BLEU sees in each word of the candidates.
  CandidatePool(std::span<const int> reference, std::vector<std::vector<int>> spellings, std::size_t width)
      : width(width), reference_(reference), spellings_(std::move(spellings)) {}

  void add(std::span<const int> words, std::span<const double> features);
  BleuCounts count(std::span<const int> words) const;

  std::size_t size() const { return counts_.size(); }
  const BleuCounts& counts(std::size_t candidate) const { return counts_[candidate]; }
  const float* features(std::size_t candidate) const { return features_.data() + candidate * width; }

  const std::size_t width;

 private:
  Reference reference_;
  std::vector<std::vector<int>> spellings_;
  std::unordered_set<std::uint64_t> seen_;
  std::vector<BleuCounts> counts_;
  std::vector<float> features_;
};

// Visits the pools in the order of `visits`, one epoch after another, and returns the averaged weights
// of the epoch that scored best. `rates` scales each weight's steps; zero freezes it.
std::vector<double> fit_mira(std::span<const CandidatePool* const> pools, std::vector<double> weights,
                             std::span<const double> rates, std::span<const int> visits, double step_cap);

}  // namespace plait
