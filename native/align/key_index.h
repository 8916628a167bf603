// Numbers 64-bit keys in order of arrival. Open addressing: a look-up is most of an EM step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace plait::align {

class KeyIndex {
 public:
  static constexpr int32_t kAbsent = -1;

  int32_t find(int64_t key) const { return slots_[locate(key)].number; }
  const std::vector<int64_t>& keys() const { return keys_; }

  void add(int64_t key) {
    Slot& slot = slots_[locate(key)];
    if (slot.number != kAbsent) return;
    slot = {key, static_cast<int32_t>(keys_.size())};
    keys_.push_back(key);
    if (keys_.size() * 2 > slots_.size()) grow();
  }

 private:
  struct Slot {
    int64_t key = 0;
    int32_t number = kAbsent;
  };

  size_t locate(int64_t key) const {
    size_t at = static_cast<uint64_t>(key) * 0x9e3779b97f4a7c15ull >> (64 - bits_);
    while (slots_[at].number != kAbsent && slots_[at].key != key) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void grow() {
    slots_.assign(size_t{1} << ++bits_, {});
    for (size_t number = 0; number < keys_.size(); ++number) {
      slots_[locate(keys_[number])] = {keys_[number], static_cast<int32_t>(number)};
    }
  }

  int bits_ = 4;
  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::vector<int64_t> keys_;
};

}  // namespace plait::align
