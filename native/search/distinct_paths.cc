#include "search/distinct_paths.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <queue>
#include <unordered_set>

namespace plait {
namespace {

// A path to a node: an arc, after the path of some rank to the arc's origin.
struct Prefix {
  double score;
  int arc, rank;
  std::uint64_t words = 0;  // a hash
  bool operator<(const Prefix& other) const {
    return score != other.score ? score < other.score : arc < other.arc;
  }
};

struct Ranking {
  std::vector<Prefix> found;
  std::priority_queue<Prefix> waiting;
  std::optional<Prefix> taken;  // its successor has yet to join `waiting`
  std::unordered_set<std::uint64_t> seen;

  bool settles(int rank) const { return rank < int(found.size()) || (waiting.empty() && !taken); }
};

class PathFinder {
 public:
  PathFinder(const Chart& chart, const Lattice& lattice)
      : chart_(chart), lattice_(lattice), rankings_(lattice.nodes.size()) {
    ranking(0).found.push_back({lattice.nodes[0].score, -1, 0});
  }

  std::optional<Path> path(int rank) {
    const int goal = int(lattice_.nodes.size()) - 1;
    settle(goal, rank);
    if (rank >= int(ranking(goal).found.size())) return {};
    Prefix prefix = ranking(goal).found[rank];
    Path path{{}, prefix.score};
    for (; prefix.arc >= 0; prefix = ranking(lattice_.arcs[prefix.arc].from).found[prefix.rank])
      path.options.push_back(lattice_.arcs[prefix.arc].option);
    std::ranges::reverse(path.options);
    return path;
  }

 private:
  Ranking& ranking(int node) {
    if (!rankings_[node]) {
      rankings_[node] = std::make_unique<Ranking>();
      const Range arcs = lattice_.nodes[node].arcs;
      for (int arc = arcs.start; arc < arcs.end; ++arc)
        rankings_[node]->waiting.push({lattice_.arcs[arc].score, arc, 0});
    }
    return *rankings_[node];
  }

  // Finds a node's path of this rank, or that it has none. Recursion would overflow on long segments.
  void settle(int goal, int goal_rank) {
    std::vector<std::pair<int, int>> wanted{{goal, goal_rank}};
    while (!wanted.empty()) {
      Ranking& here = ranking(wanted.back().first);
      if (here.settles(wanted.back().second)) {
        wanted.pop_back();
        continue;
      }
      const Prefix next = here.taken ? Prefix{0, here.taken->arc, here.taken->rank + 1} : here.waiting.top();
      const Lattice::Arc& arc = lattice_.arcs[next.arc];
      const Ranking& origin = ranking(arc.from);
      if (!origin.settles(next.rank)) {
        wanted.emplace_back(arc.from, next.rank);
      } else if (here.taken) {
        here.taken.reset();
        if (next.rank < int(origin.found.size()))
          here.waiting.push(
              {arc.score + (origin.found[next.rank].score - origin.found[0].score), next.arc, next.rank});
      } else {
        here.waiting.pop();
        here.taken = next;
        here.taken->words = extended(origin.found[next.rank].words, arc.option);
        if (here.seen.insert(here.taken->words).second) here.found.push_back(*here.taken);
      }
    }
  }

  std::uint64_t extended(std::uint64_t hash, int option) const {
    for (int word : chart_.words(option)) {
      hash = (hash + std::uint64_t(word) + 1) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 29;
    }
    return hash;
  }

  const Chart& chart_;
  const Lattice& lattice_;
  std::vector<std::unique_ptr<Ranking>> rankings_;
};

}  // namespace

std::vector<Path> distinct_paths(const Chart& chart, const Lattice& lattice, int count,
                                 const Deadline& deadline) {
  std::vector<Path> paths;
  if (lattice.nodes.empty()) return paths;
  PathFinder finder(chart, lattice);
  for (int rank = 0; rank < count && (rank == 0 || !deadline.expired()); ++rank) {
    std::optional<Path> path = finder.path(rank);
    if (!path) break;
    paths.push_back(std::move(*path));
  }
  return paths;
}

}  // namespace plait
