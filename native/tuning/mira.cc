#include "tuning/mira.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "require.h"

namespace plait {
namespace {

constexpr double kDecay = 0.999;
constexpr double kLowest = std::numeric_limits<double>::lowest();

double score(const CandidatePool& pool, std::size_t candidate, const std::vector<double>& weights) {
  const float* features = pool.features(candidate);
  double sum = 0;
  for (std::size_t at = 0; at < pool.width; ++at) sum += weights[at] * features[at];
  return sum;
}

BleuTotals plus(BleuTotals totals, const BleuCounts& counts) {
  for (std::size_t at = 0; at < totals.size(); ++at) totals[at] += counts[at];
  return totals;
}

BleuTotals ones() {
  BleuTotals totals;
  totals.fill(1);
  return totals;
}

double bleu_of_best(std::span<const CandidatePool* const> pools, const std::vector<double>& weights) {
  BleuTotals totals = ones();
  for (const CandidatePool* pool : pools) {
    std::size_t best = 0;
    double best_score = kLowest;
    for (std::size_t candidate = 0; candidate < pool->size(); ++candidate)
      if (const double value = score(*pool, candidate, weights); value > best_score)
        best = candidate, best_score = value;
    totals = plus(totals, pool->counts(best));
  }
  return bleu(totals);
}

struct Pick {
  double merit = kLowest;
  std::size_t candidate = 0;
  double score = 0, gain = 0;
};

// Moves the weights from the feared candidate towards the hoped one, and returns the latter's counts.
const BleuCounts& update(const CandidatePool& pool, const BleuTotals& background,
                         std::span<const double> rates, double step_cap, std::vector<double>& weights) {
  Pick hope, fear;
  for (std::size_t candidate = 0; candidate < pool.size(); ++candidate) {
    const BleuTotals totals = plus(background, pool.counts(candidate));
    const double value = score(pool, candidate, weights), gain = bleu(totals) * totals.back();
    if (value + gain > hope.merit) hope = {value + gain, candidate, value, gain};
    if (value - gain > fear.merit) fear = {value - gain, candidate, value, gain};
  }
  const float *hoped = pool.features(hope.candidate), *feared = pool.features(fear.candidate);
  double norm = 0;
  for (std::size_t at = 0; at < pool.width; ++at)
    norm += rates[at] * (hoped[at] - feared[at]) * (hoped[at] - feared[at]);
  const double loss = (hope.gain - fear.gain) - (hope.score - fear.score);
  if (loss > 0 && norm > 0) {
    const double step = std::min(step_cap, loss / norm);
    for (std::size_t at = 0; at < pool.width; ++at)
      weights[at] += step * rates[at] * (hoped[at] - feared[at]);
  }
  return pool.counts(hope.candidate);
}

}  // namespace

BleuCounts CandidatePool::count(std::span<const int> words) const {
  std::vector<int> tokens;
  tokens.reserve(words.size());
  for (int word : words) {
    require(std::size_t(word) < spellings_.size(), "a word is outside the vocabulary");
    tokens.insert(tokens.end(), spellings_[word].begin(), spellings_[word].end());
  }
  return reference_.count(tokens);
}

void CandidatePool::add(std::span<const int> words, std::span<const double> features) {
  require(features.size() == width, "a candidate has the wrong number of features");
  std::uint64_t hash = 0;
  const auto mix = [&hash](std::uint32_t value) {
    hash = ((hash ^ hash >> 29) + value + 1) * 0x9e3779b97f4a7c15;
  };
  for (int word : words) mix(word);
  for (double value : features) mix(std::bit_cast<std::uint32_t>(float(value)));
  if (!seen_.insert(hash).second) return;
  counts_.push_back(count(words));
  for (double value : features) features_.push_back(float(value));
}

std::vector<double> fit_mira(std::span<const CandidatePool* const> pools, std::vector<double> weights,
                             std::span<const double> rates, std::span<const int> visits, double step_cap) {
  for (const CandidatePool* pool : pools)
    require(pool && pool->size() > 0 && pool->width == weights.size(),
            "a pool is empty, or does not fit the weights");
  for (int visit : visits) require(std::size_t(visit) < pools.size(), "a visit names no pool");
  require(rates.size() == weights.size(), "the rates do not fit the weights");

  BleuTotals background = ones();
  std::vector<double> average(weights.size()), best = weights;
  double best_bleu = 0;
  for (std::size_t done = 1; done <= visits.size(); ++done) {
    const BleuCounts& hoped = update(*pools[visits[done - 1]], background, rates, step_cap, weights);
    for (double& total : background) total = std::max(kDecay * total, 1e-3);  // no order may decay to nothing
    background = plus(background, hoped);
    for (std::size_t at = 0; at < weights.size(); ++at)
      average[at] += (weights[at] - average[at]) / double(done);
    if (done % pools.size() != 0) continue;
    if (const double value = bleu_of_best(pools, average); value > best_bleu)
      best = average, best_bleu = value;
  }
  return best;
}

}  // namespace plait
