#include "search/chart.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "require.h"

namespace plait {

Chart::Chart(int length, int distortion_limit, Options options, std::vector<LanguageModel> language_models)
    : length(length),
      distortion_limit(distortion_limit),
      models(std::move(language_models)),
      options_(std::move(options)) {
  validate();
  group_by_range();
  alone_.reserve(size() * models.size());
  for (int option = 0; option < size(); ++option)
    for (const LanguageModel& model : models) {
      Alone& scores = alone_.emplace_back();
      State state = kNoContext;
      for (int word : words(option)) {
        scores.log_probability += float(model.table.score(state, model.words[word]));
        scores.unknown += model.words[word] == kUnknown;
      }
    }
}

void Chart::validate() const {
  const std::size_t count = options_.ranges.size();
  const auto& offsets = options_.offsets;
  require(length >= 0 && distortion_limit >= 0 && distortion_limit <= kMaxDistortion,
          "the length or the distortion limit is out of range");
  require(offsets.size() == count + 1 && offsets[0] == 0 && std::ranges::is_sorted(offsets) &&
              std::size_t(offsets.back()) == options_.words.size() &&
              options_.features.size() == count * options_.columns &&
              options_.reordering.size() == (reorders() ? count * kReorderingScores : 0),
          "the options' arrays do not match");
  for (auto [start, end] : options_.ranges)
    require(0 <= start && start < end && end <= length,
            "an option lies outside the chart, or covers nothing");
  for (const auto* values : {&options_.features, &options_.reordering})
    for (float value : *values) require(std::isfinite(value), "a feature is not a finite number");
  for (const LanguageModel& model : models) {
    for (int word : options_.words) require(std::size_t(word) < model.words.size(), "a word has no number");
    for (Word word : model.words) require(word < model.table.words(), "a word is outside the language model");
  }
}

void Chart::group_by_range() {
  const auto key = [this](int option) { return std::pair(range(option).start, range(option).end); };
  by_range_.resize(size());
  std::iota(by_range_.begin(), by_range_.end(), 0);
  std::ranges::stable_sort(by_range_, {}, key);
  first_cell_.assign(length + 2, 0);
  for (int place = 0; place < size(); ++place) {
    const int option = by_range_[place];
    if (place == 0 || key(option) != key(by_range_[place - 1])) {
      cells_.push_back({range(option), {place, place}});
      ++first_cell_[range(option).start + 1];
    }
    ++cells_.back().places.end;
  }
  std::partial_sum(first_cell_.begin(), first_cell_.end(), first_cell_.begin());
}

double Chart::own_score(int option, std::span<const double> weights) const {
  const int count = options_.columns;
  double score = weights[count] * double(words(option).size()) + weights[count + 1];
  for (int column = 0; column < count; ++column) score += weights[column] * columns(option)[column];
  for (std::size_t model = 0; model < models.size(); ++model)
    score += weights[model_column(model) + 1] * alone(option, model).unknown;
  return score;
}

double Chart::model_estimate(int option, std::span<const double> weights) const {
  double score = 0;
  for (std::size_t model = 0; model < models.size(); ++model)
    score += weights[model_column(model)] * alone(option, model).log_probability;
  return score;
}

void Chart::describe(std::span<const int> path, std::span<double> features) const {
  const int count = options_.columns;
  for (std::size_t step = 0; step < path.size(); ++step) {
    const int option = path[step];
    const Range here = range(option), previous = step ? range(path[step - 1]) : kBeforeStart;
    for (int column = 0; column < count; ++column) features[column] += columns(option)[column];
    features[count] += double(words(option).size());
    features[count + 1] += 1;
    features[distortion_column()] += std::abs(here.start - previous.end);
    if (!reorders()) continue;
    const Range next = step + 1 < path.size() ? range(path[step + 1]) : Range{length, length + 1};
    for (int score : {int(orientation(previous, here)), int(kOrientations) + orientation(here, next)})
      features[reordering_column() + score] += reordering(option, score);
  }
  for (std::size_t at = 0; at < models.size(); ++at) {
    const LanguageModel& model = models[at];
    State state = model.table.begin();
    for (int option : path) {
      for (int word : words(option))
        features[model_column(at)] += model.table.score(state, model.words[word]);
      features[model_column(at) + 1] += alone(option, at).unknown;
    }
    features[model_column(at)] += model.table.score(state, kSentenceEnd);
  }
}

}  // namespace plait
