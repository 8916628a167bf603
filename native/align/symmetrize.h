// One alignment from two directions: grow-diag-final-and (Koehn et al. 2003).
#pragma once

#include <cstdint>
#include <vector>

#include "align/posteriors.h"

namespace plait::align {

// `forward` has a row for each target word, and `backward` for each source word. Each direction proposes
// a word's likeliest link, if that is likely enough. The links come sorted.
std::vector<int32_t> symmetrize(const Grid& forward, const Grid& backward);

}  // namespace plait::align
