// Checks on what Python hands over. A failed one reaches Python as a ValueError.
#pragma once

#include <stdexcept>

namespace plait {

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

}  // namespace plait
