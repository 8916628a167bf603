// The options for one segment, and all that can be known of them before weights are given.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "search/ngram_table.h"

namespace plait {

// Positions covered past the first gap must fit one machine word, however long the segment is.
inline constexpr int kMaxDistortion = 63;

// Towards the previous option, then (kOrientations further on) towards the next: Moses' order.
enum Orientation { kMonotone, kSwap, kDiscontinuous, kOrientations };
inline constexpr int kReorderingScores = 2 * kOrientations;

struct Range {
  int start, end;
  int size() const { return end - start; }
};

inline constexpr Range kBeforeStart{-1, 0};

inline Orientation orientation(Range previous, Range next) {
  return previous.end == next.start ? kMonotone : next.end == previous.start ? kSwap : kDiscontinuous;
}

struct LanguageModel {
  NgramTable table;
  std::vector<Word> words;  // its number for each word of the chart
};

struct Options {
  std::vector<Range> ranges;
  std::vector<int> offsets, words;
  int columns = 0;
  std::vector<float> features;  // `columns` an option
  bool reorders = false;
  std::vector<float> reordering;  // kReorderingScores an option, if `reorders`
};

// A feature vector is: the options' columns; words, phrases and distortion; each language model's
// log probability and unknown words; and the reordering scores, if the options have them.
class Chart {
 public:
  // The options that share one range: `places` are indices into `by_range`.
  struct Cell {
    Range range, places;
  };

  Chart(int length, int distortion_limit, Options options, std::vector<LanguageModel> models);

  int size() const { return int(options_.ranges.size()); }
  Range range(int option) const { return options_.ranges[option]; }
  std::span<const int> words(int option) const {
    return {options_.words.data() + options_.offsets[option],
            options_.words.data() + options_.offsets[option + 1]};
  }
  std::span<const Cell> cells_from(int start) const {  // the shortest first
    return {cells_.data() + first_cell_[start], cells_.data() + first_cell_[start + 1]};
  }
  const std::vector<int>& by_range() const { return by_range_; }

  bool reorders() const { return options_.reorders; }
  float reordering(int option, int score) const {
    return options_.reordering[std::size_t(option) * kReorderingScores + score];
  }
  int distortion_column() const { return options_.columns + 2; }
  int model_column(std::size_t model) const { return options_.columns + 3 + 2 * int(model); }
  int reordering_column() const { return model_column(models.size()); }
  int width() const { return reordering_column() + (options_.reorders ? kReorderingScores : 0); }

  // The part of an option's score that no neighbour changes.
  double own_score(int option, std::span<const double> weights) const;
  // What the language models make of an option with no context.
  double model_estimate(int option, std::span<const double> weights) const;
  // Adds the features of a whole path to `features`.
  void describe(std::span<const int> path, std::span<double> features) const;

  const int length, distortion_limit;
  const std::vector<LanguageModel> models;

 private:
  struct Alone {
    float log_probability = 0, unknown = 0;
  };

  void validate() const;
  void group_by_range();
  const Alone& alone(int option, std::size_t model) const { return alone_[option * models.size() + model]; }
  const float* columns(int option) const {
    return options_.features.data() + std::size_t(option) * options_.columns;
  }

  Options options_;
  std::vector<Alone> alone_;
  std::vector<int> by_range_, first_cell_;
  std::vector<Cell> cells_;
};

}  // namespace plait
