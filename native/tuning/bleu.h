// BLEU (Papineni et al. 2002) over numbered tokens, for tuning.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace plait {

inline constexpr int kBleuOrder = 4;

// Matches by order, n-grams by order, and the reference's length. Those of segments add up.
using BleuCounts = std::array<float, 2 * kBleuOrder + 1>;
using BleuTotals = std::array<double, 2 * kBleuOrder + 1>;

// From 0 to 1. Every order needs a match, which callers ensure by starting their totals at one.
double bleu(const BleuTotals& totals);

class Reference {
 public:
  explicit Reference(std::span<const int> tokens);
  // A negative token is one that the reference lacks.
  BleuCounts count(std::span<const int> tokens) const;

 private:
  static std::uint64_t key(int ngram, int token) { return std::uint64_t(ngram) << 32 | std::uint32_t(token); }

  float length_;
  std::unordered_map<std::uint64_t, int> longer_;  // numbers each n-gram; the empty one is 0
  std::vector<int> occurrences_{0};
};

}  // namespace plait
