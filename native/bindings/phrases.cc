#include <nanobind/nanobind.h>

#include "align/numpy.h"
#include "phrases/extract.h"
#include "phrases/look_up.h"

namespace nb = nanobind;
using namespace plait::align;
using namespace plait::phrases;

NB_MODULE(phrases, module) {
  module.def("extract", [](Input<int64_t> source_lengths, Input<int64_t> target_lengths, Input<int32_t> link_items,
                           Input<int64_t> link_starts, int max_length) {
    if (source_lengths.size() != target_lengths.size()) throw nb::value_error("the arrays differ in length");
    std::vector<Occurrence> found;
    without_gil([&] {
      const Sentences links = view(link_items, link_starts);
      for (size_t at = 0; at < source_lengths.size(); ++at) {
        extract(static_cast<int32_t>(at), source_lengths(at), target_lengths(at), links[at], max_length, found);
      }
    });
    return nb::bytes(found.data(), found.size() * sizeof(Occurrence));
  });

  module.def("look_up", [](Input<int64_t> sources, Input<int64_t> targets, Input<int64_t> row_starts,
                           Input<int32_t> row_targets, Input<int32_t> sentence, int64_t limit) {
    const Table table{view<int64_t>(sources), view<int64_t>(targets), view<int64_t>(row_starts),
                      view<int32_t>(row_targets)};
    Matches matches = without_gil([&] { return look_up(table, view<int32_t>(sentence), limit); });
    return nb::make_tuple(to_numpy(std::move(matches.starts)), to_numpy(std::move(matches.ends)),
                          to_numpy(std::move(matches.rows)), to_numpy(std::move(matches.words)),
                          to_numpy(std::move(matches.word_starts)));
  });
}
