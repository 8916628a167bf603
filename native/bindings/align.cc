#include <nanobind/nanobind.h>

#include "align/agreement.h"
#include "align/numpy.h"

namespace nb = nanobind;
using namespace plait::align;
using Items = Input<int32_t>;
using Starts = Input<int64_t>;

NB_MODULE(align, module) {
  module.def("meeting_pairs", [](Items source, Starts source_starts, Items target, Starts target_starts) {
    return to_numpy(without_gil([&] { return meeting_pairs(view(source, source_starts), view(target, target_starts)); }));
  });

  nb::class_<Expectations>(module, "Expectations")
      .def("__init__", [](Expectations* self, size_t pairs) { new (self) Expectations(pairs); })
      .def("pairs", [](const Expectations& self) { return to_numpy(self.pairs.counts()); })
      .def("jumps", [](const Expectations& self) { return to_numpy(self.jumps.counts()); });

  nb::class_<Model>(module, "Model")
      .def("__init__",
           [](Model* self, Input<int64_t> keys, Input<float> counts, Input<float> frequencies, Input<float> jumps) {
             new (self) Model(view<int64_t>(keys), view<float>(counts), view<float>(frequencies), view<float>(jumps));
           })
      .def("expect",
           [](const Model& self, Items source, Starts source_starts, Items target, Starts target_starts, size_t first,
              size_t last, Expectations& expectations) {
             const nb::gil_scoped_release released;
             self.expect(view(source, source_starts), view(target, target_starts), first, last, expectations);
           })
      .def("align", [](const Model& self, Items source, Starts source_starts, Items target, Starts target_starts,
                       size_t first, size_t last) {
        std::vector<int32_t> links;
        std::vector<int64_t> starts{0};
        without_gil([&] {
          for (size_t sentence = first; sentence < last; ++sentence) {
            const auto found = self.align(view(source, source_starts)[sentence], view(target, target_starts)[sentence]);
            links.insert(links.end(), found.begin(), found.end());
            starts.push_back(static_cast<int64_t>(links.size()));
          }
        });
        return nb::make_tuple(to_numpy(std::move(links)), to_numpy(std::move(starts)));
      });
}
