#include "consensus/ngrams.h"

#include <bit>
#include <stdexcept>

namespace plait::consensus {

Ngrams::Ngrams(std::vector<Words> candidates, int word_count)
    : candidates_(std::move(candidates)), word_count_(word_count) {
  if (candidates_.empty() || candidates_.size() > kMostCandidates || word_count < 1)
    throw std::invalid_argument("a pool has 1 to 64 candidates");
  size_t length = 0;
  for (const Words& words : candidates_) {
    if (words.size() < 2 || words.front() != kEdge || words.back() != kEdge ||
        std::ranges::any_of(words, [&](int word) { return word < 0 || word >= word_count; }))
      throw std::invalid_argument("a candidate is known words between two edges");
    length += words.size();
  }
  slots_.assign(std::bit_ceil(kOrder * length), kNone);
  ngrams_.resize(word_count);
  for (int word = 0; word < word_count; ++word) ngrams_[word].last_word = word;
  add_rows(candidates_, 0);
  std::vector<Words> ids = candidates_;
  for (int order = 2; order <= kOrder; ++order) {
    int first_id = size();
    ids = lengthen(ids, order);
    add_rows(ids, first_id);
  }
}

// From the id of the n-gram at each position of each candidate to that of the n-gram one word longer.
std::vector<Words> Ngrams::lengthen(const std::vector<Words>& shorter, int order) {
  std::vector<Words> longer(shorter.size());
  for (size_t candidate = 0; candidate < shorter.size(); ++candidate) {
    const Words& ids = shorter[candidate];
    longer[candidate].reserve(ids.size());
    for (size_t at = 0; at + 1 < ids.size(); ++at) {
      int word = candidates_[candidate][at + order - 1];
      int& id = slots_[find(ids[at], word)];
      if (id == kNone) {
        id = size();
        ngrams_.push_back({.order = order, .prefix = ids[at], .suffix = ids[at + 1], .last_word = word});
      }
      longer[candidate].push_back(id);
    }
  }
  return longer;
}

void Ngrams::add_rows(const std::vector<Words>& ids, int first_id) {
  std::vector<int> seen(size());
  for (const Words& candidate : ids) {
    for (int id : candidate) ngrams_[id].rows = std::max(ngrams_[id].rows, ++seen[id]);
    for (int id : candidate) seen[id] = 0;
  }
  for (int id = first_id; id < size(); ++id) {
    ngrams_[id].first_row = row_count();
    holders_.resize(holders_.size() + ngrams_[id].rows);
  }
  for (size_t candidate = 0; candidate < ids.size(); ++candidate) {
    for (int id : ids[candidate]) holders_[ngrams_[id].first_row + seen[id]++] |= Holders{1} << candidate;
    for (int id : ids[candidate]) seen[id] = 0;
  }
}

}  // namespace plait::consensus
