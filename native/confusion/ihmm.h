// Hypothesis alignment by an indirect hidden Markov model (He et al., 2008).
#pragma once

#include <span>
#include <vector>

#include "confusion/ter.h"

namespace plait::confusion {

// `emissions` has a row for each word of the vocabulary, and a column for each of the skeleton's `states`
// words. The links are one to one, in the skeleton's order, and name every word of both once.
std::vector<Link> align_by_ihmm(const Words& hypothesis, std::span<const float> emissions, int states);

}  // namespace plait::confusion
