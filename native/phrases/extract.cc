#include "phrases/extract.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace plait::phrases {
namespace {

// The first and last position that some words are linked to.
struct Reach {
  int first = std::numeric_limits<int>::max(), last = -1;
  void include(const Reach& other) {
    first = std::min(first, other.first), last = std::max(last, other.last);
  }
  bool empty() const { return last < 0; }
};

class Alignment {
 public:
  Alignment(int sources, int targets, align::Words links)
      : of_source(sources), of_target(targets), links_(links) {
    for (const int32_t link : links) {
      const int source = align::link_source(link), target = align::link_target(link);
      if (source < 0 || source >= sources || target >= targets) {
        throw std::invalid_argument("a link lies outside its sentence");
      }
      of_source[source].include({target, target});
      of_target[target].include({source, source});
    }
  }

  int32_t links_before(int source) const {
    return static_cast<int32_t>(std::lower_bound(links_.begin(), links_.end(), align::make_link(source, 0)) -
                                links_.begin());
  }

  // How the phrase lies to the one that holds `target`, given the source word that would continue it
  // in order, and the one that would in reverse.
  Orientation orientation(int target, int in_order, int reversed) const {
    const bool monotone = linked(in_order, target), swap = linked(reversed, target);
    return monotone == swap ? kDiscontinuous : monotone ? kMonotone : kSwap;
  }

  std::vector<Reach> of_source, of_target;

 private:
  // The sentences' beginnings count as linked, and so do their ends.
  bool linked(int source, int target) const {
    if (source < 0 || target < 0) return source == target;
    if (target == std::ssize(of_target)) return source == std::ssize(of_source);
    return std::binary_search(links_.begin(), links_.end(), align::make_link(source, target));
  }

  align::Words links_;
};

// Adds the pair, and its widenings over unlinked target words.
void widen(Occurrence pair, Reach core, const Alignment& alignment, int max_length,
           std::vector<Occurrence>& found) {
  const auto is_free = [&](int target) {
    return target >= 0 && target < std::ssize(alignment.of_target) && alignment.of_target[target].empty();
  };
  for (int first = core.first; core.last - first < max_length && (first == core.first || is_free(first));
       --first) {
    pair.target_start = static_cast<int16_t>(first);
    pair.previous = alignment.orientation(first - 1, pair.source_start - 1, pair.source_end);
    for (int last = core.last; last - first < max_length && (last == core.last || is_free(last)); ++last) {
      pair.target_end = static_cast<int16_t>(last + 1);
      pair.next = alignment.orientation(last + 1, pair.source_end, pair.source_start - 1);
      found.push_back(pair);
    }
  }
}

}  // namespace

void extract(int32_t sentence, int64_t sources, int64_t targets, align::Words links, int max_length,
             std::vector<Occurrence>& found) {
  if (std::min(sources, targets) < 0 || std::max(sources, targets) >= int64_t{align::kLongestSentence}) {
    throw std::invalid_argument("a sentence's length is out of range");
  }
  const Alignment alignment(static_cast<int>(sources), static_cast<int>(targets), links);
  for (int start = 0; start < sources; ++start) {
    Reach core;
    for (int end = start + 1; end <= sources && end - start <= max_length; ++end) {
      core.include(alignment.of_source[end - 1]);
      if (core.empty()) continue;
      if (core.last - core.first >= max_length) break;
      Reach back;
      for (int target = core.first; target <= core.last; ++target) back.include(alignment.of_target[target]);
      if (back.first < start || back.last >= end) continue;
      Occurrence pair{};
      pair.sentence = sentence;
      pair.first_link = alignment.links_before(start), pair.end_link = alignment.links_before(end);
      pair.source_start = static_cast<int16_t>(start), pair.source_end = static_cast<int16_t>(end);
      widen(pair, core, alignment, max_length, found);
    }
  }
}

}  // namespace plait::phrases
