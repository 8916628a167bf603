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
      passed_(voters[0].positions.size() + 1, {0, 0, std::vector<double>(engines_)}) {
  for (std::size_t slot = 0; slot + 1 < passed_.size(); ++slot) {
    Passed& next = passed_[slot + 1] = passed_[slot];
    double in_words = 0;
    for (std::size_t voter = 0; voter < voters.size(); ++voter) {
      if (voters[voter].positions[slot] < 0) continue;
      in_words += voters[voter].weight;
      count(voter, next.against);
    }
    next.posterior += smoothed_log(1 - in_words);
    next.omitted += in_words;
  }
}

void Tally::count(std::size_t voter, std::vector<double>& by_engine) const {
  for (int engine = 0; engine < engines_; ++engine) by_engine[engine] += shares_[voter * engines_ + engine];
}

void Tally::describe(const Edge& edge, std::vector<float>& features) const {
  const Passed &from = passed_[edge.first_slot], &to = passed_[edge.slot];
  features.insert(features.end(), edge.votes.begin(), edge.votes.end());
  for (const double value : {smoothed_log(edge.votes[0]) + to.posterior - from.posterior,
                             static_cast<double>(edge.slot - edge.first_slot), to.omitted - from.omitted,
                             word_in(voters_[skeleton_], edge.slot) == edge.word ? 1.0 : 0.0,
                             edge.start == 0 ? prior_ : 0.0})
    features.push_back(static_cast<float>(value));
  std::vector<double> against = to.against;
  for (std::size_t voter = 0; voter < voters_.size(); ++voter)
    if (word_in(voters_[voter], edge.slot) != edge.word) count(voter, against);
  for (int engine = 0; engine < engines_; ++engine)
    features.push_back(static_cast<float>(against[engine] - from.against[engine]));
}

}  // namespace plait::confusion
