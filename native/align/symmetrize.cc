#include "align/symmetrize.h"

#include <algorithm>
#include <utility>

#include "align/sentences.h"

namespace plait::align {
namespace {

constexpr double kLikelyEnough = 0.2;
constexpr int kUnlinked = -1;
constexpr std::pair<int, int> kNeighbours[] = {{-1, 0},  {0, -1}, {1, 0},  {0, 1},
                                               {-1, -1}, {-1, 1}, {1, -1}, {1, 1}};

std::vector<int> proposals(const Grid& grid) {
  std::vector<int> chosen(grid.rows, kUnlinked);
  for (int row = 0; row < grid.rows && grid.columns > 0; ++row) {
    const double* best = std::max_element(grid[row], grid[row] + grid.columns);
    if (*best >= kLikelyEnough) chosen[row] = static_cast<int>(best - grid[row]);
  }
  return chosen;
}

}  // namespace

std::vector<int32_t> symmetrize(const Grid& forward, const Grid& backward) {
  const int sources = backward.rows, targets = forward.rows;
  const std::vector<int> source_of = proposals(forward), target_of = proposals(backward);
  std::vector<int32_t> links;
  std::vector<char> source_linked(sources), target_linked(targets);
  const auto link = [&](int source, int target) {
    links.push_back(make_link(source, target));
    source_linked[source] = target_linked[target] = true;
  };
  const auto link_if_both_free = [&](int source, int target) {
    if (source == kUnlinked || target == kUnlinked) return;
    if (!source_linked[source] && !target_linked[target]) link(source, target);
  };

  for (int source = 0; source < sources; ++source) {
    if (target_of[source] != kUnlinked && source_of[target_of[source]] == source)
      link(source, target_of[source]);
  }
  for (size_t grown = 0; grown < links.size(); ++grown) {
    for (const auto& [down, across] : kNeighbours) {
      const int source = link_source(links[grown]) + down, target = link_target(links[grown]) + across;
      if (source < 0 || source >= sources || target < 0 || target >= targets) continue;
      const bool proposed = target_of[source] == target || source_of[target] == source;
      if (proposed && !(source_linked[source] && target_linked[target])) link(source, target);
    }
  }
  for (int target = 0; target < targets; ++target) link_if_both_free(source_of[target], target);
  for (int source = 0; source < sources; ++source) link_if_both_free(source, target_of[source]);
  std::sort(links.begin(), links.end());
  return links;
}

}  // namespace plait::align
