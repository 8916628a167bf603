#include "confusion/tally.h"

#include <algorithm>
#include <cmath>

#include "confusion/ter.h"

namespace plait::confusion {
namespace {

// Keeps the logarithm of an all but ignored engine's vote from swamping the other features.
constexpr double kSmoothing = 0.02;
constexpr double kMoreThanHalf = 0.5 + 1e-9;

double smoothed_log(double weight) { return std::log((weight + kSmoothing) / (1 + kSmoothing)); }

// The slot after the last ends the sentence, and is empty.
Word word_in(const Voter& voter, int slot) {
  const bool is_empty = slot == std::ssize(voter.positions) || voter.positions[slot] < 0;
  return is_empty ? kNone : voter.words[voter.positions[slot]];
}

}  // namespace

Words majority(const std::vector<Voter>& voters) {
  Words path;
  for (int slot = 0; slot < std::ssize(voters[0].positions); ++slot) {
    const auto winner = std::ranges::find_if(voters, [&](const Voter& one) {
      double weight = 0;
      for (const Voter& other : voters)
        if (word_in(other, slot) == word_in(one, slot)) weight += other.weight;
      return weight > kMoreThanHalf;
    });
    if (winner == voters.end()) return {};
    path.push_back(word_in(*winner, slot));
  }
  return path;
}

Tally::Tally(const std::vector<Voter>& voters, std::span<const double> shares, int skeleton, double prior)
    : voters_(voters),
      shares_(shares),
      engines_(static_cast<int>(shares.size() / voters.size())),
      skeleton_(skeleton),
      prior_(prior),
      passed_(voters[0].positions.size() * width()) {
  for (std::size_t slot = 0; slot < voters[0].positions.size(); ++slot) {
    const std::span own = std::span(passed_).subspan(slot * width(), width());
    for (std::size_t voter = 0; voter < voters.size(); ++voter) {
      if (voters[voter].positions[slot] < 0) continue;
      own[kOmitted] += voters[voter].weight;
      count_against(voter, own);
    }
    own[kPosterior] = smoothed_log(1 - own[kOmitted]);
    own[kEmptyArcs] = 1;
  }
}

void Tally::count_against(std::size_t voter, std::span<double> features) const {
  const std::span own = shares_.subspan(voter * engines_, engines_);
  for (int engine = 0; engine < engines_; ++engine) features[kAgainst + engine] += own[engine];
}

void Tally::describe(const Stretch& stretch, std::vector<float>& features) const {
  std::vector<double> sums(width());
  if (stretch.start == 0) sums[kPrior] = prior_;
  for (const Edge& edge : stretch.edges) {
    for (int slot = edge.first_slot; slot < edge.slot; ++slot)
      for (int at = 0; at < width(); ++at) sums[at] += passed_[slot * sums.size() + at];
    for (int order = 0; order < kOrders; ++order) sums[order] += edge.votes[order];
    sums[kPosterior] += smoothed_log(edge.votes[0]);
    sums[kSkeleton] += word_in(voters_[skeleton_], edge.slot) == edge.word;
    for (std::size_t voter = 0; voter < voters_.size(); ++voter)
      if (word_in(voters_[voter], edge.slot) != edge.word) count_against(voter, sums);
  }
  for (const double sum : sums) features.push_back(static_cast<float>(sum));
}

}  // namespace plait::confusion
