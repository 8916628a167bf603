// Bottom-up beam search over a forest, by cube pruning (Chiang 2007).
#pragma once

#include "deadline.h"
#include "treelet/forest.h"

namespace plait::treelet {

// Translations as flat arrays, best first.
struct Translations {
  std::vector<int> words, origins, offsets{0};
  std::vector<double> features, scores;
};

// Up to `count` translations with distinct words; none if a source word has no mapping.
// Past the deadline the rest of the sentence is translated greedily, in the source's order.
Translations search(const Forest& forest, std::span<const double> weights, int count, int beam,
                    const Deadline& deadline);

}  // namespace plait::treelet
