#include "treelet/generalise.h"

#include "require.h"

namespace plait::treelet {
namespace {

class Generaliser {
 public:
  Generaliser(std::span<const Seed> seeds, std::span<const int> source, std::span<const int> target)
      : seeds_(seeds), source_(source), target_(target) {}

  void visit(int seed) {
    add(seed, -1, -1);
    if (!seeds_[seed].qualified) return;
    const std::vector<int> inner = inside(seed);
    for (int first : inner) {
      add(seed, first, -1);
      for (int second : inner)
        if (seeds_[first].source.end < seeds_[second].source.start) add(seed, first, second);
    }
  }

  std::vector<Instance> found;

 private:
  std::vector<int> inside(int seed) const {
    const Seed& outer = seeds_[seed];
    int at = seed;
    while (at > 0 && seeds_[at - 1].source.start == outer.source.start) --at;
    std::vector<int> inner;
    for (; at < std::ssize(seeds_) && seeds_[at].source.start < outer.source.end; ++at)
      if (seeds_[at].qualified && outer.source.holds(seeds_[at].source) &&
          outer.target.holds(seeds_[at].target))
        inner.push_back(at);
    return inner;
  }

  void add(int seed, int first, int second) {
    Instance instance{seed, {first, second}, 0, 0, 0};
    int links = seeds_[seed].links, nodes = seeds_[seed].source.size();
    for (int slot : instance.slots)
      if (slot >= 0) links -= seeds_[slot].links, nodes -= seeds_[slot].source.size() - 1;
    if (first >= 0 && (links <= 0 || nodes > kMostNodes)) return;
    instance.source_key = key(instance, &Seed::source, source_);
    instance.target_key = key(instance, &Seed::target, target_);
    found.push_back(instance);
  }

  std::uint64_t key(const Instance& instance, Span Seed::* side, std::span<const int> words) const {
    const Span whole = seeds_[instance.seed].*side;
    std::uint64_t hash = 0;
    for (int at = whole.start; at < whole.end;) {
      int symbol = words[at], next = at + 1;
      for (int slot = 0; slot < kMostSlots && instance.slots[slot] >= 0; ++slot)
        if (const Span span = seeds_[instance.slots[slot]].*side; span.start == at)
          symbol = -1 - slot, next = span.end;
      hash = (hash + std::uint64_t(std::int64_t{symbol} + kMostSlots + 1)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 29;
      at = next;
    }
    return hash;
  }

  std::span<const Seed> seeds_;
  std::span<const int> source_, target_;
};

bool lies_in(Span span, std::span<const int> words) {
  return 0 <= span.start && span.start < span.end && span.end <= std::ssize(words);
}

}  // namespace

std::vector<Instance> generalise(std::span<const Seed> seeds, std::span<const int> source_words,
                                 std::span<const int> target_words) {
  for (const Seed& seed : seeds)
    require(lies_in(seed.source, source_words) && lies_in(seed.target, target_words),
            "a seed lies outside the corpus");
  Generaliser generaliser(seeds, source_words, target_words);
  for (int seed = 0; seed < std::ssize(seeds); ++seed) generaliser.visit(seed);
  return std::move(generaliser.found);
}

}  // namespace plait::treelet
