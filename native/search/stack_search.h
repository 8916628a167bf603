// Stack decoding (Koehn 2004): one stack for each number of positions covered.
//
// Stacks are filled best first, as in Moore and Quirk (2007): extensions queue by an estimate that
// needs no language model query, and only the most promising are scored in full.
#pragma once

#include <span>
#include <vector>

#include "deadline.h"
#include "search/chart.h"

namespace plait {

// The hypotheses that survived, with every way to reach each. Node 0 is the start; the last is the goal.
struct Lattice {
  struct Arc {
    int from, option;
    double score;  // of the best path that ends with this arc
  };
  struct Node {
    double score;
    Range arcs;
  };
  std::vector<Node> nodes;  // empty when the options cannot cover the chart
  std::vector<Arc> arcs;
};

// Keeps `beam` hypotheses a stack; past the deadline, one.
Lattice search_stacks(const Chart& chart, std::span<const double> weights, int beam,
                      const Deadline& deadline);

}  // namespace plait
