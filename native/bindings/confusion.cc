#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <optional>
#include <utility>

#include "bindings/arrays.h"
#include "confusion/lattice.h"
#include "confusion/network.h"
#include "require.h"

namespace nb = nanobind;
using namespace nb::literals;
using namespace plait;
using namespace plait::confusion;

namespace {

template <class T>
using Given = nb::ndarray<const T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

void require_known(const Words& words, std::size_t vocabulary = INT32_MAX) {
  for (const Word word : words)
    require(word >= 0 && std::cmp_less(word, vocabulary), "a word is out of range");
}

int count_edits(const Words& hypothesis, const Words& reference) {
  require_known(hypothesis);
  require_known(reference);
  return align_by_ter(hypothesis, Target::of(reference, 1), {}, Deadline(INFINITY)).cost;
}

ArrayOut<int> align(const std::vector<Words>& hypotheses, int skeleton, std::optional<Given<float>> emissions,
                    double seconds) {
  require(skeleton >= 0 && skeleton < std::ssize(hypotheses), "the skeleton is out of range");
  const std::size_t states = hypotheses[skeleton].size();
  require(!emissions || emissions->shape(1) == states,
          "emissions need a column for each word of the skeleton");
  for (const Words& words : hypotheses) require_known(words, emissions ? emissions->shape(0) : INT32_MAX);
  const Deadline deadline(seconds);
  Network network(hypotheses, skeleton);
  {
    const nb::gil_scoped_release unlocked;
    for (int next = 0; next < std::ssize(hypotheses); ++next) {
      if (next == skeleton) continue;
      if (emissions && !deadline.expired()) {
        const std::span cells(emissions->data(), emissions->size());
        network.add_aligned(next, align_by_ihmm(hypotheses[next], cells, static_cast<int>(states)), deadline);
      } else {
        network.add_by_ter(next, deadline);
      }
    }
  }
  return array_of<int>(network.positions());
}

std::pair<ArrayOut<int>, ArrayOut<float>> unfold_network(std::vector<Words> hypotheses,
                                                         std::vector<Words> standings, Given<int> positions,
                                                         const std::vector<double>& weights) {
  const std::size_t rows = hypotheses.size(), slots = positions.shape(1);
  require(rows && standings.size() == rows && positions.shape(0) == rows && weights.size() == rows,
          "each hypothesis needs standings, positions and a weight");
  std::vector<Voter> voters;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span own(positions.data() + row * slots, slots);
    require_known(hypotheses[row]);
    require(standings[row].size() == hypotheses[row].size(), "each word needs a standing");
    for (const int position : own)
      require(position < std::ssize(hypotheses[row]), "a position is out of range");
    voters.push_back({std::move(hypotheses[row]), std::move(standings[row]), own, weights[row]});
  }
  std::vector<int> edges;
  std::vector<float> votes;
  {
    const nb::gil_scoped_release unlocked;
    for (const Edge& edge : unfold(voters)) {
      edges.insert(edges.end(), {edge.start, edge.end, edge.word, edge.first_slot, edge.slot});
      votes.insert(votes.end(), edge.votes.begin(), edge.votes.end());
    }
  }
  return {array_of<int>(std::move(edges)), array_of<float>(std::move(votes))};
}

}  // namespace

NB_MODULE(confusion, module) {
  module.def("count_edits", count_edits, "hypothesis"_a, "reference"_a,
             nb::call_guard<nb::gil_scoped_release>());
  module.def("align", align, "hypotheses"_a, "skeleton"_a, "emissions"_a.none(), "seconds"_a);
  module.def("unfold", unfold_network, "hypotheses"_a, "standings"_a, "positions"_a, "weights"_a);
}
