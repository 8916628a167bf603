// The positions that a hypothesis has translated, and a guess at what the rest will score.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "search/chart.h"

namespace plait {

inline constexpr double kImpossible = -std::numeric_limits<double>::infinity();

// Everything before `gap` is covered. The distortion limit keeps the rest within 64 positions of it.
struct Coverage {
  int gap = 0;
  std::uint64_t beyond = 0;  // bit i stands for position gap + i

  bool operator==(const Coverage&) const = default;

  // How many positions are free from `start` on, or any larger number if all are.
  int room_at(int start) const {
    const std::uint64_t ahead = beyond >> (start - gap);
    return ahead ? std::countr_zero(ahead) : std::numeric_limits<int>::max();
  }

  Coverage with(Range range) const {
    if (range.start > gap)
      return {gap, beyond | ((std::uint64_t{1} << range.size()) - 1) << (range.start - gap)};
    if (beyond == 0) return {range.end, 0};
    const std::uint64_t ahead = beyond >> range.size();
    const int joined = std::countr_one(ahead);
    return {range.end + joined, ahead >> joined};
  }
};

// Koehn's (2004) future cost. Only short gaps and the tail can be open, so the table is linear in length.
class FutureScores {
 public:
  // `best_in(cell)` estimates the best option of a cell.
  template <class Estimate>
  FutureScores(const Chart& chart, Estimate best_in)
      : widths_(chart.distortion_limit + 1),
        gaps_(std::size_t(chart.length + 1) * widths_, kImpossible),
        tails_(chart.length + 1, kImpossible) {
    tails_[chart.length] = 0;
    for (int start = chart.length; start >= 0; --start) {
      gaps_[at(start, 0)] = 0;
      for (const Chart::Cell& cell : chart.cells_from(start)) {
        const double score = best_in(cell);
        const int end = cell.range.end, size = cell.range.size();
        tails_[start] = std::max(tails_[start], score + tails_[end]);
        for (int width = size; width < widths_; ++width)
          gaps_[at(start, width)] = std::max(gaps_[at(start, width)], score + gaps_[at(end, width - size)]);
      }
    }
  }

  // kImpossible when no options can fill some gap.
  double of(Coverage coverage) const {
    double score = 0;
    while (coverage.beyond) {
      const int width = std::countr_zero(coverage.beyond);
      score += gaps_[at(coverage.gap, width)];
      coverage = coverage.with({coverage.gap, coverage.gap + width});
    }
    return score + tails_[coverage.gap];
  }

 private:
  std::size_t at(int start, int width) const { return std::size_t(start) * widths_ + width; }

  int widths_;
  std::vector<double> gaps_, tails_;
};

}  // namespace plait
