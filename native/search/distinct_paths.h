// The best paths of a lattice whose words differ: the lazy k-best of Huang and Chiang (2005), with
// duplicates dropped at every node, so that many ways to say one thing cost no more than one.
#pragma once

#include <vector>

#include "deadline.h"
#include "search/chart.h"
#include "search/stack_search.h"

namespace plait {

struct Path {
  std::vector<int> options;
  double score;
};

// Up to `count` paths, best first; past the deadline, at least the best.
std::vector<Path> distinct_paths(const Chart& chart, const Lattice& lattice, int count,
                                 const Deadline& deadline);

}  // namespace plait
