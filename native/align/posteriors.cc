#include "align/posteriors.h"

#include <algorithm>
#include <numeric>

namespace plait::align {
namespace {

constexpr double kNullPrior = 0.15;

// Positions run from 0, before the first word, to `last`, after the final one.
class Transitions {
 public:
  Transitions(const Jumps& jumps, int words) : jumps_(jumps), last_(words + 1), shares_(last_) {
    for (int from = 0; from < last_; ++from) {
      double total = jumps[kAnywhere];
      for (int to = nearest(from); to <= farthest(from); ++to) total += weight(from, to);
      shares_[from] = 1 / total;
    }
  }

  // arriving[to] = the sum of mass[from] * p(to | from)
  void advance(const double* mass, std::vector<double>& arriving) const {
    const double anywhere = std::inner_product(shares_.begin(), shares_.end(), mass, 0.0);
    std::fill(arriving.begin(), arriving.end(), anywhere * jumps_[kAnywhere] / last_);
    for (int from = 0; from < last_; ++from) {
      const double leaving = mass[from] * shares_[from];
      for (int to = nearest(from); to <= farthest(from); ++to) arriving[to] += leaving * weight(from, to);
    }
  }

  // future[from] += the sum of p(to | from) * gain[to]. Counts the jumps that `mass` makes on the way.
  void retreat(const double* mass, const std::vector<double>& gain, std::vector<double>& future,
               Jumps& counts) const {
    const double anywhere = std::accumulate(gain.begin(), gain.end(), 0.0) * jumps_[kAnywhere] / last_;
    for (int from = 0; from < last_; ++from) {
      const double leaving = mass[from] * shares_[from];
      double total = anywhere;
      for (int to = nearest(from); to <= farthest(from); ++to) {
        const double step = weight(from, to) * gain[to];
        total += step;
        counts[kReach + to - from] += leaving * step;
      }
      counts[kAnywhere] += leaving * anywhere;
      future[from] += total * shares_[from];
    }
  }

 private:
  int nearest(int from) const { return std::max(1, from - kReach); }
  int farthest(int from) const { return std::min(last_, from + kReach); }
  double weight(int from, int to) const { return jumps_[kReach + to - from]; }

  const Jumps& jumps_;
  int last_;
  std::vector<double> shares_;
};

}  // namespace

void model1_posteriors(Grid& grid, const std::vector<double>& null) {
  for (int row = 0; row < grid.rows; ++row) {
    double* cells = grid[row];
    const double total = std::accumulate(cells, cells + grid.columns, null[row]);
    for (int column = 0; column < grid.columns; ++column) cells[column] /= total;
  }
}

Jumps hmm_posteriors(Grid& grid, const std::vector<double>& null, const Jumps& jumps) {
  const int last = grid.columns + 1;
  const Transitions transitions(jumps, grid.columns);
  Grid mass, linked;  // by position before each row; by word at each row
  mass.reset(grid.rows + 1, last);
  linked.reset(grid.rows, grid.columns);
  std::vector<double> arriving(last + 1), scales(grid.rows);

  mass[0][0] = 1;
  for (int row = 0; row < grid.rows; ++row) {
    transitions.advance(mass[row], arriving);
    double* next = mass[row + 1];
    for (int at = 0; at < last; ++at) next[at] = mass[row][at] * kNullPrior * null[row];
    for (int word = 0; word < grid.columns; ++word) {
      linked[row][word] = arriving[word + 1] * (1 - kNullPrior) * grid[row][word];
      next[word + 1] += linked[row][word];
    }
    scales[row] = 1 / std::accumulate(next, next + last, 0.0);
    for (int at = 0; at < last; ++at) next[at] *= scales[row];
  }

  Jumps counts{};
  std::vector<double> gain(last + 1), future(last);
  transitions.advance(mass[grid.rows], arriving);
  gain[last] = 1 / arriving[last];
  transitions.retreat(mass[grid.rows], gain, future, counts);
  gain[last] = 0;
  for (int row = grid.rows - 1; row >= 0; --row) {
    for (int word = 0; word < grid.columns; ++word) {
      const double ahead = future[word + 1] * scales[row];
      gain[word + 1] = (1 - kNullPrior) * grid[row][word] * ahead;
      grid[row][word] = linked[row][word] * ahead;
    }
    for (double& staying : future) staying *= kNullPrior * null[row] * scales[row];
    transitions.retreat(mass[row], gain, future, counts);
  }
  return counts;
}

}  // namespace plait::align
