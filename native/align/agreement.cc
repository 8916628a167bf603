#include "align/agreement.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "align/symmetrize.h"

namespace plait::align {
namespace {

constexpr double kUnit = 1 << 24;
// Pseudo-counts. The first is spread over all words by frequency, and keeps a rare word from claiming
// every word beside it. The second goes to the word's twin in the other language.
constexpr double kSmoothing = 0.5, kTwin = 0.5;

void require_counts(std::span<const float> counts) {
  if (!std::all_of(counts.begin(), counts.end(), [](float count) { return count >= 0 && count < 1e15f; })) {
    throw std::invalid_argument("a count is out of range");
  }
}

// A prior that favours the next word keeps a tiny corpus in order.
Jumps smoothed(std::span<const float> counts) {
  Jumps jumps;
  for (int at = 0; at < kAnywhere; ++at)
    jumps[at] = counts[at] + 20 / std::pow(1 + std::abs(at - kReach - 1), 2);
  jumps[kAnywhere] = counts[kAnywhere] + 2;
  return jumps;
}

}  // namespace

void Tally::add(size_t at, double count) {
  if (const auto units = static_cast<int64_t>(count * kUnit))
    units_[at].fetch_add(units, std::memory_order_relaxed);
}

std::vector<float> Tally::counts() const {
  std::vector<float> counts(units_.size());
  for (size_t at = 0; at < counts.size(); ++at) counts[at] = static_cast<float>(units_[at].load() / kUnit);
  return counts;
}

std::vector<int64_t> meeting_pairs(const Sentences& source, const Sentences& target) {
  KeyIndex index;
  for (size_t sentence = 0; sentence < source.size(); ++sentence) {
    for (const int32_t from : source[sentence]) {
      for (const int32_t to : target[sentence]) index.add(pair_key(from, to));
    }
  }
  return index.keys();
}

const Model::Word& Model::Side::operator[](int32_t word) const {
  return words[std::min<size_t>(static_cast<uint32_t>(word), words.size() - 1)];
}

Model::Side Model::estimate(std::span<const float> frequencies, const std::vector<double>& linked) {
  const double total = std::accumulate(frequencies.begin(), frequencies.end(), 1.0);
  const double unlinked = std::max(total - std::accumulate(linked.begin(), linked.end(), 0.0), 1.0);
  Side side{};
  for (size_t word = 0; word <= frequencies.size(); ++word) {
    const double frequency = word < frequencies.size() ? frequencies[word] : 0;
    const double unigram = (frequency + 0.5) / total;
    const double null = std::max(frequency - linked[word], 0.0) / unlinked;
    // Left to its own counts, the empty word would keep every word that an early round failed to link.
    side.words.push_back({unigram, (null + unigram) / 2, 1 / (linked[word] + kSmoothing)});
  }
  return side;
}

Model::Model(std::span<const int64_t> keys, std::span<const float> counts, std::span<const float> frequencies,
             std::span<const float> jumps)
    : counts_(counts.begin(), counts.end()), is_hmm_(!jumps.empty()) {
  const size_t words = frequencies.size() / 2, kinds = Jumps().size();
  if (keys.size() != counts.size() || (is_hmm_ && jumps.size() != 2 * kinds)) {
    throw std::invalid_argument("the arrays differ in length");
  }
  for (const auto array : {counts, frequencies, jumps}) require_counts(array);
  std::vector<double> source_linked(words + 1), target_linked(words + 1);
  for (size_t at = 0; at < keys.size(); ++at) {
    const size_t from = static_cast<uint32_t>(first_of(keys[at])),
                 to = static_cast<uint32_t>(second_of(keys[at]));
    if (from >= words || to >= words) throw std::invalid_argument("a word is out of range");
    index_.add(keys[at]);
    source_linked[from] += counts[at];
    target_linked[to] += counts[at];
  }
  source_ = estimate(frequencies.first(words), source_linked);
  target_ = estimate(frequencies.last(words), target_linked);
  if (is_hmm_) source_.jumps = smoothed(jumps.first(kinds)), target_.jumps = smoothed(jumps.last(kinds));
}

void Model::infer(Words source, Words target, Posteriors& posteriors) const {
  if (source.size() > kLongestSentence || target.size() > kLongestSentence) {
    throw std::invalid_argument("a sentence is too long to align");
  }
  const int sources = static_cast<int>(source.size()), targets = static_cast<int>(target.size());
  posteriors.forward.reset(targets, sources);
  posteriors.backward.reset(sources, targets);
  posteriors.pairs.clear();
  for (const int32_t from : source) {
    for (const int32_t to : target) posteriors.pairs.push_back(index_.find(pair_key(from, to)));
  }
  const int32_t* pair = posteriors.pairs.data();
  for (int i = 0; i < sources; ++i) {
    for (int j = 0; j < targets; ++j, ++pair) {
      const Word &from = source_[source[i]], &to = target_[target[j]];
      const double count =
          (*pair == KeyIndex::kAbsent ? 0 : counts_[*pair]) + (source[i] == target[j] ? kTwin : 0);
      posteriors.forward[j][i] = (count + kSmoothing * to.unigram) * from.share;
      posteriors.backward[i][j] = (count + kSmoothing * from.unigram) * to.share;
    }
  }
  const auto solve = [this](Grid& grid, Words generated, const Side& side, const Jumps& jumps,
                            Jumps& counts) {
    std::vector<double> null;
    null.reserve(generated.size());
    for (const int32_t word : generated) null.push_back(side[word].null);
    if (is_hmm_) {
      counts = hmm_posteriors(grid, null, jumps);
    } else {
      model1_posteriors(grid, null);
    }
  };
  solve(posteriors.forward, target, target_, source_.jumps, posteriors.forward_jumps);
  solve(posteriors.backward, source, source_, target_.jumps, posteriors.backward_jumps);
}

void Model::expect(const Sentences& source, const Sentences& target, size_t first, size_t last,
                   Expectations& expectations) const {
  if (expectations.pair_count != counts_.size()) throw std::invalid_argument("the arrays differ in length");
  Posteriors posteriors;
  for (size_t sentence = first; sentence < last; ++sentence) {
    infer(source[sentence], target[sentence], posteriors);
    const int32_t* pair = posteriors.pairs.data();
    for (int i = 0; i < posteriors.backward.rows; ++i) {
      for (int j = 0; j < posteriors.forward.rows; ++j, ++pair) {
        if (*pair == KeyIndex::kAbsent) continue;
        expectations.pairs.add(*pair, posteriors.forward[j][i] * posteriors.backward[i][j]);
      }
    }
    for (size_t kind = 0; kind < Jumps().size(); ++kind) {
      expectations.jumps.add(kind, posteriors.forward_jumps[kind]);
      expectations.jumps.add(Jumps().size() + kind, posteriors.backward_jumps[kind]);
    }
  }
}

std::vector<int32_t> Model::align(Words source, Words target) const {
  Posteriors posteriors;
  infer(source, target, posteriors);
  return symmetrize(posteriors.forward, posteriors.backward);
}

}  // namespace plait::align
