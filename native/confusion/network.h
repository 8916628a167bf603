// A confusion network, grown one hypothesis at a time (Rosti et al., 2008).
#pragma once

#include <vector>

#include "confusion/ihmm.h"
#include "confusion/ter.h"

namespace plait::confusion {

class Network {
 public:
  // The skeleton gives the network its first slots and its word order.
  Network(const std::vector<Words>& hypotheses, int skeleton);

  // Aligns against all slots so far, where any word in a slot matches.
  void add_by_ter(int hypothesis, const Deadline& deadline);
  // Takes an alignment to the skeleton, and merges its insertions with earlier ones.
  void add_aligned(int hypothesis, const std::vector<Link>& to_skeleton, const Deadline& deadline);

  int size() const { return static_cast<int>(slots_.size()); }
  // Row by hypothesis and column by slot: the position of its word there, or kNone for the empty arc.
  std::vector<int> positions() const;

 private:
  struct Slot {
    std::vector<int> positions;  // by hypothesis
    Words words;                 // distinct
    bool optional;               // it has an empty arc
  };

  std::vector<Link> align(const Words& words, int begin, int end, const Deadline& deadline) const;
  void add(int hypothesis, const std::vector<Link>& links);

  const std::vector<Words>& hypotheses_;
  const int skeleton_;
  std::vector<Slot> slots_;
};

}  // namespace plait::confusion
