// What the bindings of alignment and of phrase tables share.
#pragma once

#include "align/sentences.h"
#include "bindings/arrays.h"

namespace plait {

inline align::Sentences sentences_of(const ArrayIn<int32_t>& items, const ArrayIn<int64_t>& starts) {
  return {span_of(items), span_of(starts)};
}

template <class Work>
auto without_gil(Work work) {
  const nanobind::gil_scoped_release released;
  return work();
}

}  // namespace plait
