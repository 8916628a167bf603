// What the voters and their engines say of each slot, and so of each edge of a lattice.
#pragma once

#include <span>
#include <vector>

#include "confusion/lattice.h"

namespace plait::confusion {

// By slot: the word, or the empty arc, that has more than half of the weight. Nothing if some slot has none.
Words majority(const std::vector<Voter>& voters);

class Tally {
 public:
  // `shares` has a row for each voter, and a column for each engine.
  Tally(const std::vector<Voter>& voters, std::span<const double> shares, int skeleton, double prior);

  // Appends the edge's features, as `feature_names` in confusion/lattice.py lists them.
  void describe(const Edge& edge, std::vector<float>& features) const;
  int width() const { return kOrders + 5 + engines_; }

 private:
  // Adds the voter's share of each engine's vote.
  void count(std::size_t voter, std::vector<double>& by_engine) const;

  // The cost of taking every empty arc before a slot.
  struct Passed {
    double posterior, omitted;
    std::vector<double> against;
  };

  const std::vector<Voter>& voters_;
  const std::span<const double> shares_;
  const int engines_, skeleton_;
  const double prior_;
  std::vector<Passed> passed_;
};

}  // namespace plait::confusion
