// Rows of numbers that lie end to end: the native view of Python's `Sequences`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>

namespace plait::align {

using Words = std::span<const int32_t>;

struct Sentences {
  Words items;
  std::span<const int64_t> starts;

  size_t size() const { return starts.empty() ? 0 : starts.size() - 1; }

  Words operator[](size_t row) const {
    if (row >= size() || starts[row] < 0 || starts[row] > starts[row + 1] ||
        static_cast<size_t>(starts[row + 1]) > items.size()) {
      throw std::invalid_argument("a row lies outside its array");
    }
    return items.subspan(starts[row], starts[row + 1] - starts[row]);
  }
};

// Two words, or a trie node and a word, as one sortable number.
inline int64_t pair_key(int32_t first, int32_t second) {
  return static_cast<int64_t>(first) << 32 | static_cast<uint32_t>(second);
}
inline int32_t first_of(int64_t key) { return static_cast<int32_t>(key >> 32); }
inline int32_t second_of(int64_t key) { return static_cast<int32_t>(key); }

// A link holds a source and a target position in one number, so links sort by source position.
inline constexpr size_t kLongestSentence = 1 << 15;
inline int32_t make_link(int source, int target) { return source << 16 | target; }
inline int link_source(int32_t link) { return link >> 16; }
inline int link_target(int32_t link) { return link & 0xffff; }

}  // namespace plait::align
