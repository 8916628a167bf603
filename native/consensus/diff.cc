#include "consensus/diff.h"

namespace plait::consensus {

Differ::Differ(const Words& ours, int word_count)
    : ours_(ours), blocks_((ours.size() + 63) / 64), offsets_(word_count), positions_(blocks_) {
  for (size_t at = 0; at < ours.size(); ++at) {
    size_t& offset = offsets_[ours[at]];
    if (offset == 0) {
      offset = positions_.size();
      positions_.resize(offset + blocks_);
    }
    positions_[offset + at / 64] |= uint64_t{1} << at % 64;
  }
}

std::vector<Hunk> Differ::hunks(const Words& theirs) {
  columns_.assign(blocks_ * (theirs.size() + 1), ~uint64_t{0});
  for (size_t j = 0; j < theirs.size(); ++j) {
    uint64_t carry = 0;
    for (size_t block = 0; block < blocks_; ++block) {
      uint64_t before = columns_[j * blocks_ + block];
      uint64_t matched = before & positions_[offsets_[theirs[j]] + block];
      uint64_t partial = before + matched, sum = partial + carry;
      carry = partial < before || sum < partial;
      columns_[(j + 1) * blocks_ + block] = sum | (before - matched);
    }
  }

  std::vector<Hunk> found;
  found.reserve(ours_.size() / 2);
  int i = static_cast<int>(ours_.size()) - 1, j = static_cast<int>(theirs.size()) - 1;
  int end = i, their_end = j;  // the common word to the right
  while (i > 0) {
    if (ours_[i - 1] == theirs[j - 1] && (i == 1) == (j == 1)) {
      if (i < end || j < their_end) found.push_back({i, end, j, their_end});
      end = --i, their_end = --j;
    } else if (j == 1 || (i > 1 && columns_[j * blocks_ + (i - 1) / 64] >> (i - 1) % 64 & 1)) {
      --i;
    } else {
      --j;
    }
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace plait::consensus
