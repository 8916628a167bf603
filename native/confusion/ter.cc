#include "confusion/ter.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "confusion/edit_table.h"

namespace plait::confusion {
namespace {

constexpr int kLongestBlock = 10;
constexpr int kLongestJump = 50;

// Moves `length` words from `start` to before the word now at `before`.
struct Shift {
  int gain = 0, length = 0, start = 0, before = 0;

  // The greater gain wins; then the longer block, the earlier block and the earlier destination.
  auto merit() const { return std::tuple(gain, length, -start, -before); }

  // The shift as the arguments of std::rotate.
  std::tuple<int, int, int> rotation(int size) const {
    const int end = start + length;
    if (before < start) return {before, start, end};
    // tercom counts a destination inside the block from the words that are left without it.
    return {start, end, before > end ? before : std::min(before + length, size)};
  }
};

// Where the present alignment is wrong.
struct Faults {
  std::vector<char> words, slots;
  std::vector<int> words_through;  // by slot: how many words come up to and including it

  Faults(const std::vector<Link>& links, const Words& hypothesis, const Target& target) {
    for (const auto [word, slot] : links) {
      const bool right = word != kNone && slot != kNone && target.matches(hypothesis[word], slot);
      if (word != kNone) words.push_back(!right);
      if (slot == kNone) continue;
      slots.push_back(!right);
      words_through.push_back(static_cast<int>(words.size()));
    }
  }
};

class ShiftSearch {
 public:
  ShiftSearch(const Words& hypothesis, const Target& target, const TerSettings& settings)
      : words_(hypothesis),
        size_(static_cast<int>(hypothesis.size())),
        target_(target),
        settings_(settings),
        table_(words_, target, settings) {}

  TerAlignment run(const Deadline& deadline) {
    std::vector<int> origins(size_);
    std::iota(origins.begin(), origins.end(), 0);
    for (int shifts = 0;; ++shifts) {
      std::vector<Link> links = table_.trace();
      const Shift best = deadline.expired() ? Shift{} : best_shift(Faults(links, words_, target_));
      if (best.gain < settings_.shift || exhausted()) {
        for (Link& link : links)
          if (link.word != kNone) link.word = origins[link.word];
        return {table_.cost() + shifts * settings_.shift, std::move(links)};
      }
      const auto [first, middle, last] = best.rotation(size_);
      std::rotate(words_.begin() + first, words_.begin() + middle, words_.begin() + last);
      std::rotate(origins.begin() + first, origins.begin() + middle, origins.begin() + last);
      table_.update(first, last);
    }
  }

 private:
  bool exhausted() const { return trials_ >= settings_.max_trials; }

  Shift best_shift(const Faults& faults) {
    Shift best;
    for (int start = 0; start < size_; ++start) {
      const auto& places = target_.places_of(words_[start]);
      auto slot = std::ranges::lower_bound(places, start - kLongestJump);
      for (; slot != places.end() && *slot <= start + kLongestJump && !exhausted(); ++slot)
        try_blocks(start, *slot, faults, best);
    }
    return best;
  }

  // A block may move only if it matches exactly elsewhere, and both places are wrong now.
  void try_blocks(int start, int slot, const Faults& faults, Shift& best) {
    const int longest = std::min({kLongestBlock, size_ - start, target_.size() - slot});
    const int aligned = faults.words_through[slot] - 1;
    bool wrong_here = false, wrong_there = false;
    for (int length = 1; length <= longest; ++length) {
      if (aligned == start + length - 1) return;  // the block already reaches that place
      if (!target_.matches(words_[start + length - 1], slot + length - 1)) return;
      wrong_here = wrong_here || faults.words[start + length - 1];
      wrong_there = wrong_there || faults.slots[slot + length - 1];
      if (!wrong_here || !wrong_there) continue;
      for (int after = slot - 1, tried = kNone; after < slot + length; ++after) {
        const int before = after < 0 ? 0 : faults.words_through[after];
        if (before != tried) try_shift({0, length, start, before}, best);
        tried = before;
      }
    }
  }

  void try_shift(Shift shift, Shift& best) {
    ++trials_;
    const auto [first, middle, last] = shift.rotation(size_);
    stretch_.resize(last - first);
    std::rotate_copy(words_.begin() + first, words_.begin() + middle, words_.begin() + last,
                     stretch_.begin());
    shift.gain = table_.cost() - table_.cost_with(first, stretch_);
    if (shift.merit() > best.merit()) best = shift;
  }

  Words words_, stretch_;
  const int size_;
  const Target& target_;
  const TerSettings& settings_;
  EditTable table_;
  int trials_ = 0;
};

}  // namespace

Target Target::of(const Words& sentence, int skip_cost) {
  Target target{{}, std::vector<int>(sentence.size(), skip_cost)};
  if (!sentence.empty()) target.places.resize(std::ranges::max(sentence) + 1);
  for (int slot = 0; slot < target.size(); ++slot) target.places[sentence[slot]].push_back(slot);
  return target;
}

const std::vector<int>& Target::places_of(Word word) const {
  static const std::vector<int> nowhere;
  return word < std::ssize(places) ? places[word] : nowhere;
}

bool Target::matches(Word word, int slot) const { return std::ranges::binary_search(places_of(word), slot); }

TerAlignment align_by_ter(const Words& hypothesis, const Target& target, const TerSettings& settings,
                          const Deadline& deadline) {
  return ShiftSearch(hypothesis, target, settings).run(deadline);
}

}  // namespace plait::confusion
