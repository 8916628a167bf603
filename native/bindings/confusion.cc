#include <nanobind/nanobind.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "confusion/ter.h"

namespace nb = nanobind;
using namespace nb::literals;
using namespace plait::confusion;

namespace {

int count_edits(const Words& hypothesis, const Words& reference) {
  return align_by_ter(hypothesis, Target::of(reference, 1), {}, plait::Deadline(INFINITY)).cost;
}

}  // namespace

NB_MODULE(confusion, module) {
  module.def("count_edits", count_edits, "hypothesis"_a, "reference"_a, nb::call_guard<nb::gil_scoped_release>());
}
