#include "search/ngram_table.h"

#include <algorithm>
#include <cmath>

#include "require.h"

namespace plait {

void NgramTable::validate() const {
  require(words() > kSentenceEnd && !contexts_.empty(), "the model is empty");
  for (std::size_t state = 1; state < states(); ++state)
    require(contexts_[state].shorter < state && std::isfinite(contexts_[state].backoff),
            "a context is wrong");
  bool vacancy = false;
  for (const auto& entries : {unigrams_, slots_})
    for (const NgramEntry& entry : entries)
      require(entry.next < states() && entry.context < states() && std::isfinite(entry.log_probability) &&
                  (entry.word < words() || entry.word == kVacant),
              "an n-gram is wrong");
  for (const NgramEntry& slot : slots_) vacancy |= slot.word == kVacant;
  require(vacancy, "the table has no vacant slot");
}

CompiledNgrams compile_ngrams(const Ngrams& ngrams, std::size_t words) {
  const std::size_t count = ngrams.words.size();
  require(ngrams.prefixes.size() == count && ngrams.log_probabilities.size() == count &&
              ngrams.backoffs.size() == count && words <= count && count < kVacant / 2,
          "the n-gram arrays do not match");
  std::vector<bool> is_context(count);
  for (std::size_t row = 0; row < count; ++row) {
    is_context[row] = ngrams.backoffs[row] != 0;
    if (row < words) continue;
    require(std::size_t(ngrams.prefixes[row]) < row && std::size_t(ngrams.words[row]) < words,
            "an n-gram is out of order");
    is_context[ngrams.prefixes[row]] = true;
  }

  // Most queries miss, and a miss probes up to the next vacancy: so half the slots stay vacant.
  CompiledNgrams compiled;
  auto& [entries, contexts] = compiled;
  entries.resize(words + 2 * (count - words) + 1);
  contexts.resize(1 + std::count(is_context.begin(), is_context.end(), true));
  const NgramTable table(entries, contexts, words);
  std::vector<State> state_after(count);
  State states = 1;
  for (std::size_t row = 0; row < count; ++row) {
    const Word word = Word(row < words ? row : ngrams.words[row]);
    State context = kNoContext, next = kNoContext;
    std::size_t slot = row;
    if (row >= words) {
      context = state_after[ngrams.prefixes[row]];
      next = contexts[context].shorter;
      table.score(next, word);
      slot = words + table.find(context, word);
      require(entries[slot].word == kVacant, "an n-gram is listed twice");
    }
    if (is_context[row]) {
      contexts[states] = {ngrams.backoffs[row], next};
      next = states++;
    }
    state_after[row] = next;
    entries[slot] = {context, word, ngrams.log_probabilities[row], next};
  }
  return compiled;
}

}  // namespace plait
