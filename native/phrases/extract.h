// Phrase pairs that are consistent with a word alignment (Och and Ney 2004), with their word-based
// orientations (Koehn et al. 2005).
#pragma once

#include <cstdint>
#include <vector>

#include "align/sentences.h"

namespace plait::phrases {

enum Orientation : int8_t { kMonotone, kSwap, kDiscontinuous };

// Mirrors the record type OCCURRENCE in Python. Positions and links count from the sentence's first.
struct Occurrence {
  int32_t sentence;
  int32_t first_link, end_link;
  int16_t source_start, source_end, target_start, target_end;
  int16_t previous, next;
};

// `links` must be sorted. Unlinked words at a phrase's edges give further pairs.
void extract(int32_t sentence, int64_t sources, int64_t targets, align::Words links, int max_length,
             std::vector<Occurrence>& found);

}  // namespace plait::phrases
