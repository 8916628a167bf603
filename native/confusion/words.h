// Words as this module sees them.
#pragma once

#include <cstdint>
#include <vector>

namespace plait::confusion {

using Word = std::int32_t;  // equal words have equal numbers, which count up from 0
using Words = std::vector<Word>;

}  // namespace plait::confusion
