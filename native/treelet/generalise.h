// Generalising seed mappings: up to two smaller seeds inside one become slots.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "treelet/tree.h"

namespace plait::treelet {

inline constexpr int kMostSlots = 2;
inline constexpr int kMostNodes = 5;  // on the source side of a mapping with slots

// Positions count from the corpus's first word.
struct Seed {
  Span source, target;
  int links;
  int qualified;  // whether it may hold a slot, or become one
};

// One way to see a seed. The keys are hashes of its two sides, with the slots unlabelled.
struct Instance {
  std::int32_t seed, slots[kMostSlots];  // seeds in source order, or -1
  std::int32_t padding = 0;
  std::uint64_t source_key, target_key;
};

// Every seed as it is, and every generalisation that keeps a link and has a word between its slots.
// The seeds must be sorted by the start of their source.
std::vector<Instance> generalise(std::span<const Seed> seeds, std::span<const int> source_words,
                                 std::span<const int> target_words);

}  // namespace plait::treelet
