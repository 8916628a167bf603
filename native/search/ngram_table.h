// A back-off n-gram model as an automaton: state in, word, state out.
//
// A state numbers the longest context that can still matter, so two hypotheses with equal states
// score alike for ever. Entries sit in a probing hash table, as in KenLM (Heafield 2011), but are
// keyed by state and word, so no two n-grams can collide.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace plait {

using State = std::uint32_t;
using Word = std::uint32_t;

inline constexpr State kNoContext = 0;
inline constexpr Word kUnknown = 0, kSentenceStart = 1, kSentenceEnd = 2, kVacant = 0xffffffff;

struct NgramEntry {
  State context = 0;
  Word word = kVacant;
  float log_probability = 0;
  State next = 0;
};

struct NgramContext {
  float backoff = 0;
  State shorter = 0;
};

// A view of arrays that the caller keeps alive. The first entries are the unigrams, by word.
class NgramTable {
 public:
  NgramTable(std::span<const NgramEntry> entries, std::span<const NgramContext> contexts, std::size_t words)
      : unigrams_(entries.first(words)), slots_(entries.subspan(words)), contexts_(contexts) {}

  // Throws unless every query will stay within the arrays, and end.
  void validate() const;

  std::size_t words() const { return unigrams_.size(); }
  std::size_t states() const { return contexts_.size(); }
  State begin() const { return unigrams_[kSentenceStart].next; }

  // The natural log probability of `word`; moves `state` past it.
  double score(State& state, Word word) const {
    double backoff = 0;
    for (State context = state; context != kNoContext; context = contexts_[context].shorter) {
      const NgramEntry& entry = slots_[find(context, word)];
      if (entry.word == word) {
        state = entry.next;
        return backoff + entry.log_probability;
      }
      backoff += contexts_[context].backoff;
    }
    state = unigrams_[word].next;
    return backoff + unigrams_[word].log_probability;
  }

  // The slot that holds this n-gram, or the vacant one where it belongs.
  std::size_t find(State context, Word word) const {
    const std::uint64_t hash = ((std::uint64_t{context} << 32 | word) * 0x9e3779b97f4a7c15) >> 32;
    std::size_t slot = hash * slots_.size() >> 32;
    while (slots_[slot].word != kVacant && (slots_[slot].word != word || slots_[slot].context != context))
      if (++slot == slots_.size()) slot = 0;
    return slot;
  }

 private:
  std::span<const NgramEntry> unigrams_, slots_;
  std::span<const NgramContext> contexts_;
};

// N-grams from the shortest to the longest, the unigrams first and by word.
struct Ngrams {
  std::span<const std::int64_t> prefixes;  // the row of all but the last word; -1 for a unigram
  std::span<const std::int64_t> words;
  std::span<const float> log_probabilities, backoffs;
};

struct CompiledNgrams {
  std::vector<NgramEntry> entries;
  std::vector<NgramContext> contexts;
};

CompiledNgrams compile_ngrams(const Ngrams& ngrams, std::size_t words);

}  // namespace plait
