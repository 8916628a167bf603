// NumPy arrays as spans and vectors, and back.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <span>
#include <vector>

namespace plait {

template <class T>
using ArrayIn = nanobind::ndarray<const T, nanobind::c_contig, nanobind::device::cpu>;
template <class T>
using ArrayOut = nanobind::ndarray<nanobind::numpy, T>;

// The whole array as items of type `Item`, which may be a struct of several of its numbers.
template <class Item, class T>
std::span<const Item> span_as(const ArrayIn<T>& array) {
  return {reinterpret_cast<const Item*>(array.data()), array.nbytes() / sizeof(Item)};
}

template <class T>
std::span<const T> span_of(const ArrayIn<T>& array) {
  return span_as<T>(array);
}

template <class Item>
std::vector<Item> copy_of(std::span<const Item> items) {
  return {items.begin(), items.end()};
}

// A flat array that owns `items`, and shows each as one or more numbers of type `T`.
template <class T, class Item>
ArrayOut<T> array_of(std::vector<Item> items) {
  auto* owned = new std::vector<Item>(std::move(items));
  nanobind::capsule owner(owned,
                          [](void* vector) noexcept { delete static_cast<std::vector<Item>*>(vector); });
  return ArrayOut<T>(owned->data(), {owned->size() * sizeof(Item) / sizeof(T)}, owner);
}

}  // namespace plait
