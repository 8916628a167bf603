#include "confusion/network.h"

#include <algorithm>
#include <cstdlib>

namespace plait::confusion {
namespace {

constexpr int kEdit = 10;
constexpr int kEmptyArc = 1;  // nearly free, but a word's nearer match is still the better one
constexpr int kWidestBand = 200;
constexpr int kShiftTrials = 300;

}  // namespace

Network::Network(const std::vector<Words>& hypotheses, int skeleton)
    : hypotheses_(hypotheses), skeleton_(skeleton) {
  std::vector<Link> links;
  for (int word = 0; word < std::ssize(hypotheses[skeleton]); ++word) links.push_back({word, kNone});
  add(skeleton, links);
}

// Aligns words to the slots [begin, end).
std::vector<Link> Network::align(const Words& words, int begin, int end, const Deadline& deadline) const {
  Target target;
  if (!words.empty()) target.places.resize(std::ranges::max(words) + 1);
  for (int slot = begin; slot < end; ++slot) {
    target.skip_costs.push_back(slots_[slot].optional ? kEmptyArc : kEdit);
    for (const Word word : slots_[slot].words)
      if (word < std::ssize(target.places)) target.places[word].push_back(slot - begin);
  }
  TerSettings settings{.substitution = kEdit, .insertion = kEdit, .shift = kEdit, .max_trials = kShiftTrials};
  // Earlier insertions bunch up, which bends the best path away from the diagonal.
  settings.band =
      std::min(kWidestBand, settings.band + std::abs(target.size() - static_cast<int>(words.size())) / 2);
  return align_by_ter(words, target, settings, deadline).links;
}

void Network::add_by_ter(int hypothesis, const Deadline& deadline) {
  add(hypothesis, align(hypotheses_[hypothesis], 0, size(), deadline));
}

void Network::add_aligned(int hypothesis, const std::vector<Link>& to_skeleton, const Deadline& deadline) {
  std::vector<Link> links;
  std::vector<int> inserted;
  int begin = 0;
  // Fits the waiting insertions into the slots before the skeleton's next word, and returns that word's slot.
  const auto close_gap = [&] {
    int end = begin;
    while (end < size() && slots_[end].positions[skeleton_] == kNone) ++end;
    Words words;
    for (const int word : inserted) words.push_back(hypotheses_[hypothesis][word]);
    for (const auto [word, slot] : align(words, begin, end, deadline))
      links.push_back({word == kNone ? kNone : inserted[word], slot == kNone ? kNone : begin + slot});
    inserted.clear();
    begin = end + 1;
    return end;
  };
  for (const auto [word, slot] : to_skeleton) {
    if (slot == kNone) {
      inserted.push_back(word);
    } else {
      const int place = close_gap();
      links.push_back({word, place});
    }
  }
  close_gap();
  add(hypothesis, links);
}

void Network::add(int hypothesis, const std::vector<Link>& links) {
  std::vector<Slot> grown;
  grown.reserve(links.size());
  for (const auto [position, old] : links) {
    // In a new slot every earlier hypothesis takes the empty arc.
    Slot slot = old != kNone ? std::move(slots_[old])
                             : Slot{std::vector<int>(hypotheses_.size(), kNone), {}, hypothesis != skeleton_};
    slot.positions[hypothesis] = position;
    if (position == kNone)
      slot.optional = true;
    else if (const Word word = hypotheses_[hypothesis][position]; std::ranges::count(slot.words, word) == 0)
      slot.words.push_back(word);
    grown.push_back(std::move(slot));
  }
  slots_ = std::move(grown);
}

std::vector<int> Network::positions() const {
  std::vector<int> table;
  table.reserve(hypotheses_.size() * slots_.size());
  for (std::size_t hypothesis = 0; hypothesis < hypotheses_.size(); ++hypothesis)
    for (const Slot& slot : slots_) table.push_back(slot.positions[hypothesis]);
  return table;
}

}  // namespace plait::confusion
