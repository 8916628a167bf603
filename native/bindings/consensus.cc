#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>

#include "consensus/editor.h"

namespace nb = nanobind;
using namespace plait::consensus;

namespace {

template <class T, size_t kDimensions>
using In = nb::ndarray<const T, nb::ndim<kDimensions>, nb::c_contig, nb::device::cpu>;

void require(bool condition) {
  if (!condition) throw std::invalid_argument("the array does not fit this pool");
}

// An array of `columns` values a row (or one dimension, for 0), which `fill(ngram, occurrence, row, data)`
// writes.
template <class T, class Fill>
nb::ndarray<nb::numpy, T> by_row(const Ngrams& ngrams, size_t columns, Fill fill) {
  const size_t shape[] = {static_cast<size_t>(ngrams.row_count()), columns};
  T* data = new T[shape[0] * std::max<size_t>(columns, 1)];
  nb::capsule owner(data, [](void* owned) noexcept { delete[] static_cast<T*>(owned); });
  for (int id = 0; id < ngrams.size(); ++id)
    for (int k = 0; k < ngrams[id].rows; ++k) fill(ngrams[id], k, ngrams[id].first_row + k, data);
  return nb::ndarray<nb::numpy, T>(data, columns ? 2 : 1, shape, owner);
}

auto holds(const Ngrams& ngrams) {
  size_t width = ngrams.candidates().size();
  return by_row<float>(ngrams, width, [&](const Ngram&, int, int row, float* data) {
    for (size_t candidate = 0; candidate < width; ++candidate)
      data[row * width + candidate] = static_cast<float>(ngrams.holders(row) >> candidate & 1);
  });
}

auto layout(const Ngrams& ngrams) {
  return by_row<int32_t>(ngrams, 4, [&](const Ngram& ngram, int k, int row, int32_t* data) {
    bool word = ngram.order == 1;
    std::ranges::copy(
        std::initializer_list<int>{ngram.order, ngram.last_word, word ? row : ngrams.row(ngram.prefix, k),
                                   word ? row : ngrams.row(ngram.suffix, k)},
        data + 4 * row);
  });
}

auto keys(const Ngrams& ngrams, In<uint64_t, 1> word_keys, uint64_t multiplier) {
  require(word_keys.size() == static_cast<size_t>(ngrams.word_count()));
  return by_row<uint64_t>(ngrams, 0, [&](const Ngram& ngram, int, int row, uint64_t* data) {
    data[row] =
        word_keys(ngram.last_word) + (ngram.order == 1 ? 0 : data[ngrams.row(ngram.prefix, 0)] * multiplier);
  });
}

auto over_words(const Ngrams& ngrams, In<float, 2> values) {
  require(values.shape(0) == static_cast<size_t>(ngrams.word_count()) && values.shape(1) > 0);
  size_t width = values.shape(1);
  return by_row<float>(ngrams, width, [&](const Ngram& ngram, int, int row, float* data) {
    for (size_t column = 0; column < width; ++column) {
      float earlier = ngram.order == 1 ? 0 : data[ngrams.row(ngram.prefix, 0) * width + column];
      data[row * width + column] =
          (earlier * (ngram.order - 1) + values(ngram.last_word, column)) / ngram.order;
    }
  });
}

auto parts(const Ngrams& ngrams, In<float, 1> values) {
  require(values.size() == static_cast<size_t>(ngrams.row_count()));
  return by_row<float>(ngrams, 5, [&](const Ngram& ngram, int k, int row, float* data) {
    float* own = data + 5 * row;
    std::fill_n(own, 5, values(row));
    if (ngram.order == 1) return;
    const float *left = data + 5 * ngrams.row(ngram.prefix, k),
                *right = data + 5 * ngrams.row(ngram.suffix, k);
    own[1] = std::min(left[0], right[0]), own[2] = std::max(left[0], right[0]);
    own[3] = std::min(left[3], right[3]), own[4] = (left[4] + right[4]) / 2;
  });
}

auto edit_from(const Ngrams& ngrams, In<uint8_t, 1> roles, In<int, 1> stems, In<float, 1> trust,
               In<float, 1> values, float unseen, int start, double seconds) {
  const size_t words = ngrams.word_count(), candidates = ngrams.candidates().size();
  require(roles.size() == words && stems.size() == words && trust.size() == candidates);
  require(values.size() == static_cast<size_t>(ngrams.row_count()) &&
          static_cast<size_t>(start) < candidates);
  Pool pool{ngrams, {roles.data(), words}, {stems.data(), words}, {trust.data(), candidates}};
  require(std::ranges::all_of(pool.stems, [&](int stem) { return static_cast<size_t>(stem) < words; }));

  nb::gil_scoped_release released;
  Edited edited = edit(pool, {{values.data(), values.size()}, unseen}, start, plait::Deadline(seconds));
  std::vector<std::tuple<int, int, int>> pieces;
  for (const Piece& piece : edited.pieces)
    pieces.emplace_back(piece.candidate, piece.begin - 1, piece.end - 1);
  return std::pair(edited.score, pieces);
}

}  // namespace

NB_MODULE(consensus, module) {
  nb::class_<Ngrams>(module, "Ngrams")
      .def(nb::init<std::vector<Words>, int>(), nb::call_guard<nb::gil_scoped_release>())
      .def("holds", holds)
      .def("layout", layout)
      .def("keys", keys)
      .def("over_words", over_words)
      .def("parts", parts)
      .def("edit", edit_from);
}
