#include "tuning/bleu.h"

#include <algorithm>
#include <cmath>

namespace plait {

double bleu(const BleuTotals& totals) {
  double matched = 1, proposed = 1;
  for (int order = 0; order < kBleuOrder; ++order) {
    matched *= totals[order];
    proposed *= totals[kBleuOrder + order];
  }
  const double precision = std::sqrt(std::sqrt(matched / proposed));
  const double length = totals[kBleuOrder], wanted = totals.back();
  return length < wanted ? precision * std::exp(1 - wanted / length) : precision;
}

Reference::Reference(std::span<const int> tokens) : length_(float(tokens.size())) {
  for (std::size_t start = 0; start < tokens.size(); ++start) {
    int ngram = 0;
    for (std::size_t at = start; at < std::min(tokens.size(), start + kBleuOrder); ++at) {
      const auto [entry, added] = longer_.try_emplace(key(ngram, tokens[at]), int(occurrences_.size()));
      if (added) occurrences_.push_back(0);
      ++occurrences_[ngram = entry->second];
    }
  }
}

BleuCounts Reference::count(std::span<const int> tokens) const {
  BleuCounts counts{};
  std::vector<int> unmatched = occurrences_;
  for (std::size_t start = 0; start < tokens.size(); ++start) {
    int ngram = 0;
    for (std::size_t at = start; at < std::min(tokens.size(), start + kBleuOrder) && tokens[at] >= 0; ++at) {
      const auto entry = longer_.find(key(ngram, tokens[at]));
      if (entry == longer_.end()) break;
      counts[at - start] += unmatched[ngram = entry->second]-- > 0;
    }
  }
  for (int order = 0; order < kBleuOrder; ++order)
    counts[kBleuOrder + order] = float(std::max(0, int(tokens.size()) - order));
  counts.back() = length_;
  return counts;
}

}  // namespace plait
