// Link posteriors in one direction: IBM Model 1 (Brown et al. 1993) and the HMM (Vogel et al. 1996).
//
// The HMM has Och and Ney's null states, which remember the last position. Unlike theirs, it weighs only
// jumps of up to kReach words, and gives one further weight to landing anywhere. A sentence pair thus
// costs I * J * kReach steps, not I * I * J.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace plait::align {

inline constexpr int kReach = 8;
inline constexpr int kAnywhere = 2 * kReach + 1;
// Indexed by kReach + the jump, and last by kAnywhere.
using Jumps = std::array<double, kAnywhere + 1>;

// One row for each generated word, and one column for each word that may have generated it.
struct Grid {
  int rows = 0, columns = 0;
  std::vector<double> cells;

  void reset(int row_count, int column_count) {
    rows = row_count, columns = column_count;
    cells.assign(static_cast<size_t>(rows) * columns, 0.0);
  }
  double* operator[](int row) { return cells.data() + static_cast<size_t>(row) * columns; }
  const double* operator[](int row) const { return cells.data() + static_cast<size_t>(row) * columns; }
};

// Both replace the emission probabilities in `grid` by posteriors. `null` holds each row's emission
// from the empty word, and what a row lacks of 1 is the posterior of that.
void model1_posteriors(Grid& grid, const std::vector<double>& null);
// Returns the expected number of each jump.
Jumps hmm_posteriors(Grid& grid, const std::vector<double>& null, const Jumps& jumps);

}  // namespace plait::align
