#include "consensus/table.h"

#include <bit>
#include <cstring>

#include "require.h"

namespace plait::consensus {
namespace {

size_t token_count(std::string_view text) {
  require(text.size() % sizeof(Token) == 0, "a text is whole tokens");
  return text.size() / sizeof(Token);
}

Token token_at(std::string_view text, size_t at) {
  Token token;
  std::memcpy(&token, text.data() + at * sizeof(Token), sizeof(Token));
  return token;
}

// Numbers up to `most` hashes in the order in which they first come.
class Numbering {
 public:
  explicit Numbering(size_t most) : slots_(std::bit_ceil(2 * most + 1), kNone) {}

  int add(uint64_t hash) {
    int& number = slots_[slot(hash)];
    if (number == kNone) number = static_cast<int>(hashes_.size()), hashes_.push_back(hash);
    return number;
  }
  int find(uint64_t hash) const { return slots_[slot(hash)]; }

 private:
  size_t slot(uint64_t hash) const {
    size_t at = hash & (slots_.size() - 1);
    while (slots_[at] != kNone && hashes_[slots_[at]] != hash) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::vector<int> slots_;
  std::vector<uint64_t> hashes_;
};

// Also lists the distinct tokens in `words`.
Ngrams count_ngrams(std::span<const std::string_view> texts, std::vector<Token>& words) {
  size_t total = 0;
  for (std::string_view text : texts) total += token_count(text);
  Numbering numbering(total);
  std::vector<Words> candidates;
  for (std::string_view text : texts) {
    Words& candidate = candidates.emplace_back(token_count(text));
    for (size_t at = 0; at < candidate.size(); ++at) {
      Token token = token_at(text, at);
      candidate[at] = numbering.add(token.key);
      if (candidate[at] == static_cast<int>(words.size())) words.push_back(token);
    }
  }
  return Ngrams(std::move(candidates), static_cast<int>(words.size()));
}

}  // namespace

std::vector<uint64_t> ngram_keys(std::string_view text) {
  const size_t length = token_count(text);
  std::vector<uint64_t> keys;
  for (size_t at = 0; at < length; ++at) keys.push_back(token_at(text, at).key);
  for (size_t order = 2, shorter = 0; order <= kOrder; ++order) {
    size_t first = keys.size();
    for (size_t at = 0; at + order <= length; ++at)
      keys.push_back(lengthened(keys[shorter + at], keys[at + order - 1]));
    shorter = first;
  }
  return keys;
}

Table::Table(std::span<const std::string_view> candidates, std::string_view source)
    : ngrams(count_ngrams(candidates, words)), keys(ngrams.row_count()) {
  const size_t source_length = token_count(source);
  Numbering in_source(source_length), stem_numbers(words.size());
  for (size_t at = 0; at < source_length; ++at) in_source.add(token_at(source, at).lower);
  for (const Token& word : words) {
    copied.push_back(word.role & kWord && in_source.find(word.lower) != kNone);
    roles.push_back(static_cast<uint8_t>(word.role | (copied.back() && word.role & kContent ? kGuarded : 0)));
    stems.push_back(stem_numbers.add(word.stem));
  }
  each_row([&](const Ngram& ngram, int, size_t row) {
    uint64_t shorter = ngram.order == 1 ? 0 : keys[ngrams.row(ngram.prefix, 0)];
    keys[row] = lengthened(shorter, words[ngram.last_word].key);
    std::fill(bounds.begin() + ngram.order, bounds.end(), row + 1);
  });
}

std::vector<uint8_t> Table::matches(std::string_view text) const {
  std::vector<uint64_t> theirs = ngram_keys(text);
  Numbering numbering(theirs.size());
  std::vector<int> counts(theirs.size());
  for (uint64_t key : theirs) ++counts[numbering.add(key)];
  std::vector<uint8_t> found(size());
  each_row([&](const Ngram&, int k, size_t row) {
    int number = numbering.find(keys[row]);
    found[row] = number != kNone && k < counts[number];
  });
  return found;
}

}  // namespace plait::consensus
