#include "search/word_classes.h"

#include <algorithm>
#include <cmath>

#include "require.h"

namespace plait {
namespace {

// The classes that stand on one side of a word, with their counts.
class Neighbours {
 public:
  explicit Neighbours(int classes) : counts(classes) {}

  void add(int neighbour) {
    if (counts[neighbour]++ == 0) seen.push_back(neighbour);
  }
  void clear() {
    for (int neighbour : seen) counts[neighbour] = 0;
    seen.clear();
  }

  std::vector<int> counts, seen;
};

class Exchange {
 public:
  Exchange(std::span<const int> text, std::span<const int> given, int classes)
      : text_(text),
        classes_(classes),
        class_of_(given.begin(), given.end()),
        places_(given.size()),
        sizes_(classes),
        forward_(classes * classes),
        backward_(classes * classes),
        before_(classes),
        after_(classes),
        n_log_n_(text.size() + 1),
        gains_(classes) {
    for (std::size_t n = 1; n < n_log_n_.size(); ++n) n_log_n_[n] = double(n) * std::log(double(n));
    for (std::size_t at = 0; at < text.size(); ++at) places_[text[at]].push_back(at);
    for (int word = 0; word < int(given.size()); ++word)
      if (given[word] < 0) movable_.push_back(word);
    // The commonest words start with a class each, and the rest share the last.
    std::ranges::stable_sort(movable_, std::greater{}, [this](int word) { return places_[word].size(); });
    for (int rank = 0; rank < int(movable_.size()); ++rank)
      class_of_[movable_[rank]] = std::min(rank, classes - 1);
    for (std::size_t at = 0; at < text.size(); ++at) {
      ++sizes_[class_of_[text[at]]];
      count(class_of_[text[at]], class_of_[word_after(at)], 1);
    }
  }

  std::vector<int> run(int passes) {
    for (int pass = 0; pass < passes; ++pass)
      for (int word : movable_) {
        survey(word);
        shift(class_of_[word], -1);
        class_of_[word] = best_class();
        shift(class_of_[word], 1);
      }
    return class_of_;
  }

 private:
  // The text is a ring, so that every word has two neighbours.
  int word_before(std::size_t at) const { return text_[(at ? at : text_.size()) - 1]; }
  int word_after(std::size_t at) const { return text_[at + 1 < text_.size() ? at + 1 : 0]; }

  void count(int first, int second, int times) {
    forward_[first * classes_ + second] += times;
    backward_[second * classes_ + first] += times;
  }

  void survey(int word) {
    before_.clear();
    after_.clear();
    repeats_ = 0;
    occurrences_ = int(places_[word].size());
    for (std::size_t at : places_[word]) {
      if (word_before(at) != word) before_.add(class_of_[word_before(at)]);
      if (word_after(at) != word)
        after_.add(class_of_[word_after(at)]);
      else
        ++repeats_;
    }
  }

  // Adds the surveyed word to a class, or with a sign of -1 takes it out.
  void shift(int own, int sign) {
    for (int other : before_.seen) count(other, own, sign * before_.counts[other]);
    for (int other : after_.seen) count(own, other, sign * after_.counts[other]);
    count(own, own, sign * repeats_);
    sizes_[own] += sign * occurrences_;
  }

  double growth(int count, int added) const { return n_log_n_[count + added] - n_log_n_[count]; }

  int best_class() {
    for (int own = 0; own < classes_; ++own) {
      // Both loops below count the class next to itself, as if nothing else joined that cell.
      const int itself = forward_[own * classes_ + own], left = before_.counts[own],
                right = after_.counts[own];
      gains_[own] = growth(itself, left + right + repeats_) - growth(itself, left) - growth(itself, right) -
                    2 * growth(sizes_[own], occurrences_);
    }
    for (int other : before_.seen)
      for (int own = 0; own < classes_; ++own)
        gains_[own] += growth(forward_[other * classes_ + own], before_.counts[other]);
    for (int other : after_.seen)
      for (int own = 0; own < classes_; ++own)
        gains_[own] += growth(backward_[other * classes_ + own], after_.counts[other]);
    return int(std::ranges::max_element(gains_) - gains_.begin());
  }

  const std::span<const int> text_;
  const int classes_;
  std::vector<int> class_of_, movable_;
  std::vector<std::vector<std::size_t>> places_;
  std::vector<int> sizes_, forward_, backward_;  // class bigram counts, and their transpose
  Neighbours before_, after_;
  int repeats_ = 0, occurrences_ = 0;
  std::vector<double> n_log_n_, gains_;
};

}  // namespace

std::vector<int> cluster_words(std::span<const int> text, std::span<const int> given, int classes,
                               int passes) {
  require(classes > 0 && classes <= 10000, "the number of classes is out of range");
  for (int word : text) require(std::size_t(word) < given.size(), "a word is outside the vocabulary");
  for (int own : given) require(own < classes, "a given class is out of range");
  return Exchange(text, given, classes).run(passes);
}

}  // namespace plait
