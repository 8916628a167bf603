// Passing one-dimensional arrays to and from NumPy without a copy. For bindings only.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <span>
#include <vector>

#include "align/sentences.h"

namespace plait::align {

template <typename T>
using Input = nanobind::ndarray<const T, nanobind::ndim<1>, nanobind::c_contig, nanobind::device::cpu>;
template <typename T>
using Output = nanobind::ndarray<nanobind::numpy, T, nanobind::ndim<1>>;

template <typename T>
std::span<const T> view(const Input<T>& array) {
  return {array.data(), array.size()};
}

inline Sentences view(const Input<int32_t>& items, const Input<int64_t>& starts) {
  return {view<int32_t>(items), view<int64_t>(starts)};
}

template <typename T>
Output<T> to_numpy(std::vector<T> values) {
  auto* kept = new std::vector<T>(std::move(values));
  const nanobind::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return Output<T>(kept->data(), {kept->size()}, owner);
}

template <typename Work>
auto without_gil(Work work) {
  const nanobind::gil_scoped_release released;
  return work();
}

}  // namespace plait::align
