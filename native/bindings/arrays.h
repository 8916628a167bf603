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

// An array that owns `items`, and shows each as one or more numbers of type `T`. Without columns it is flat.
template <class T, class Item>
ArrayOut<T> array_of(std::vector<Item> items, size_t columns = 0) {
  auto* owned = new std::vector<Item>(std::move(items));
  nanobind::capsule owner(owned,
                          [](void* vector) noexcept { delete static_cast<std::vector<Item>*>(vector); });
  const size_t size = owned->size() * sizeof(Item) / sizeof(T);
  if (columns) return ArrayOut<T>(owned->data(), {size / columns, columns}, owner);
  return ArrayOut<T>(owned->data(), {size}, owner);
}

}  // namespace plait
