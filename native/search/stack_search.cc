#include "search/stack_search.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "search/coverage.h"

namespace plait {
namespace {

// Estimates ignore the language model's context, so more extensions are tried than are kept.
constexpr std::size_t kTriedPerKept = 4;

using ByOrientation = std::array<double, kOrientations>;

// An option under the current weights.
struct Choice {
  int option;
  double score;
  double estimate;  // adds the language models and the best orientation of what follows
  ByOrientation before{}, after{};
};

// All that decides how a hypothesis can go on, besides its language model states.
struct Position {
  Coverage coverage;
  Range last = kBeforeStart;
  ByOrientation after{};
};

// A hypothesis with the options of one cell that it has not yet tried.
struct Extension {
  double priority, base;  // base: the priority less the option's part
  int from;
  Range places;
  Orientation orientation;
  bool operator<(const Extension& other) const { return priority < other.priority; }
};

struct Hypothesis {
  Position position;
  double score, outlook;  // outlook: the estimate of what remains
  int last_arc;
};

struct LinkedArc {
  Lattice::Arc arc;
  int earlier;
};

double best_of(const ByOrientation& scores) { return *std::ranges::max_element(scores); }

std::vector<Choice> weigh(const Chart& chart, std::span<const double> weights) {
  std::vector<Choice> choices;
  choices.reserve(chart.size());
  for (int option : chart.by_range()) {
    Choice choice{option, chart.own_score(option, weights), 0};
    for (int way = 0; chart.reorders() && way < kOrientations; ++way) {
      const int column = chart.reordering_column() + way;
      choice.before[way] = weights[column] * chart.reordering(option, way);
      choice.after[way] = weights[column + kOrientations] * chart.reordering(option, way + kOrientations);
    }
    choice.estimate = choice.score + chart.model_estimate(option, weights) + best_of(choice.after);
    choices.push_back(choice);
  }
  for (int start = 0; start < chart.length; ++start)
    for (const Chart::Cell& cell : chart.cells_from(start))
      std::sort(choices.begin() + cell.places.start, choices.begin() + cell.places.end,
                [](const Choice& one, const Choice& other) {
                  const double gain =
                      (one.estimate + best_of(one.before)) - (other.estimate + best_of(other.before));
                  return gain != 0 ? gain > 0 : one.option < other.option;
                });
  return choices;
}

class StackSearch {
 public:
  StackSearch(const Chart& chart, std::span<const double> weights)
      : chart_(chart),
        weights_(weights),
        models_(chart.models.size()),
        choices_(weigh(chart, weights)),
        future_(chart,
                [this](const Chart::Cell& cell) {
                  const Choice& best = choices_[cell.places.start];
                  return best.estimate + best_of(best.before);
                }),
        queues_(chart.length + 1) {}

  Lattice run(std::size_t beam, const Deadline& deadline) {
    if (future_.of({}) == kImpossible) return {};
    for (const LanguageModel& model : chart_.models) states_.push_back(model.table.begin());
    positions_.emplace_back();
    lattice_.nodes.push_back({0, {0, 0}});
    if (chart_.length == 0) lattice_.nodes[0].score = score_end(states_.data());
    offer_extensions(0, 0);
    for (int covered = 1; covered <= chart_.length; ++covered) {
      if (beam > 1 && deadline.expired()) beam = 1;
      const int first = int(lattice_.nodes.size());
      fill_stack(std::move(queues_[covered]), beam * kTriedPerKept);
      keep_best(beam);
      for (int node = first; node < int(lattice_.nodes.size()); ++node) offer_extensions(node, covered);
    }
    return std::move(lattice_);
  }

 private:
  void offer_extensions(int node, int covered) {
    const Position& position = positions_[node];
    const int gap = position.coverage.gap, limit = chart_.distortion_limit;
    for (int start = gap; start < chart_.length && start - gap < std::max(limit, 1); ++start) {
      if (std::abs(start - position.last.end) > limit) continue;
      // After a jump, the first gap must stay within reach.
      int room = position.coverage.room_at(start);
      if (start > gap) room = std::min(room, gap + limit - start);
      for (const auto& [range, places] : chart_.cells_from(start)) {
        if (range.size() > room) break;
        const double rest = outlook(position.coverage.with(range), range.end);
        if (rest == kImpossible) continue;
        const Orientation way = orientation(position.last, range);
        const double base = score_before(node, range, way) + rest;
        const Choice& best = choices_[places.start];
        queues_[covered + range.size()].push_back(
            {base + best.estimate + best.before[way], base, node, places, way});
      }
    }
  }

  double score_before(int node, Range next, Orientation way) const {
    const Position& position = positions_[node];
    return lattice_.nodes[node].score + position.after[way] +
           weights_[chart_.distortion_column()] * std::abs(next.start - position.last.end);
  }

  // Includes the jumps that cannot be avoided: back to the gap, and over what is covered.
  double outlook(Coverage coverage, int end) const {
    if (coverage.gap == chart_.length) return 0;
    const int jumps = std::abs(end - coverage.gap) + std::popcount(coverage.beyond);
    return future_.of(coverage) + weights_[chart_.distortion_column()] * jumps;
  }

  void fill_stack(std::vector<Extension> queue, std::size_t tries) {
    stack_.clear();
    stack_states_.clear();
    stack_arcs_.clear();
    std::size_t offered = 0;
    for (const Extension& extension : queue) offered += extension.places.size();
    tries = std::min(tries, offered);
    slots_.assign(std::bit_ceil(2 * tries), -1);
    std::make_heap(queue.begin(), queue.end());
    for (; tries > 0; --tries) {
      std::pop_heap(queue.begin(), queue.end());
      Extension& extension = queue.back();
      extend(extension.from, choices_[extension.places.start], extension.orientation);
      if (++extension.places.start == extension.places.end) {
        queue.pop_back();
        continue;
      }
      const Choice& next = choices_[extension.places.start];
      extension.priority = extension.base + next.estimate + next.before[extension.orientation];
      std::push_heap(queue.begin(), queue.end());
    }
  }

  void extend(int from, const Choice& choice, Orientation way) {
    const Range range = chart_.range(choice.option);
    Position position{positions_[from].coverage.with(range), range, choice.after};
    double score = score_before(from, range, way) + choice.score + choice.before[way];
    stack_states_.resize((stack_.size() + 1) * models_);
    State* states = stack_states_.data() + stack_.size() * models_;
    for (std::size_t at = 0; at < models_; ++at) {
      const LanguageModel& model = chart_.models[at];
      State state = states_[from * models_ + at];
      double log_probability = 0;
      for (int word : chart_.words(choice.option))
        log_probability += model.table.score(state, model.words[word]);
      score += weights_[chart_.model_column(at)] * log_probability;
      states[at] = state;
    }
    if (position.coverage.gap == chart_.length) {  // all complete hypotheses become the one goal
      score += score_end(states) + choice.after[orientation(range, {chart_.length, chart_.length + 1})];
      position = {position.coverage};
      std::fill_n(states, models_, kNoContext);
    }
    if (!chart_.reorders() || position.coverage.beyond == 0) position.last.start = -1;  // no swap can follow

    Hypothesis& hypothesis = recombined(position, states);
    hypothesis.score = std::max(hypothesis.score, score);
    stack_arcs_.push_back({{from, choice.option, score}, hypothesis.last_arc});
    hypothesis.last_arc = int(stack_arcs_.size()) - 1;
  }

  double score_end(const State* states) const {
    double score = 0;
    for (std::size_t at = 0; at < models_; ++at) {
      State state = states[at];
      score += weights_[chart_.model_column(at)] * chart_.models[at].table.score(state, kSentenceEnd);
    }
    return score;
  }

  // The hypothesis of this stack that goes on in the same way, which is new if there was none.
  Hypothesis& recombined(const Position& position, const State* states) {
    std::uint64_t hash = position.coverage.beyond * 0x2545f4914f6cdd1d + position.last.end;
    for (std::size_t at = 0; at < models_; ++at) hash = hash * 0x9e3779b97f4a7c15 + states[at];
    hash = hash * 0x9e3779b97f4a7c15 + std::bit_cast<std::uint64_t>(position.after[kMonotone] + 0.0);
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = ((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32) & mask;
    for (; slots_[slot] >= 0; slot = (slot + 1) & mask) {
      const Position& other = stack_[slots_[slot]].position;
      if (other.coverage == position.coverage && other.last.end == position.last.end &&
          other.last.start == position.last.start && other.after == position.after &&
          std::equal(states, states + models_, stack_states_.data() + slots_[slot] * models_))
        return stack_[slots_[slot]];
    }
    slots_[slot] = int(stack_.size());
    stack_.push_back(
        {position, kImpossible, outlook(position.coverage, position.last.end) + best_of(position.after), -1});
    return stack_.back();
  }

  void keep_best(std::size_t beam) {
    ranking_.clear();
    for (std::size_t at = 0; at < stack_.size(); ++at)
      ranking_.emplace_back(-stack_[at].score - stack_[at].outlook, at);
    if (ranking_.size() > beam) {
      std::nth_element(ranking_.begin(), ranking_.begin() + beam, ranking_.end());
      ranking_.resize(beam);
    }
    for (const auto& [cost, at] : ranking_) {
      const int first_arc = int(lattice_.arcs.size());
      for (int arc = stack_[at].last_arc; arc >= 0; arc = stack_arcs_[arc].earlier)
        lattice_.arcs.push_back(stack_arcs_[arc].arc);
      lattice_.nodes.push_back({stack_[at].score, {first_arc, int(lattice_.arcs.size())}});
      positions_.push_back(stack_[at].position);
      states_.insert(states_.end(), stack_states_.begin() + at * models_,
                     stack_states_.begin() + (at + 1) * models_);
    }
  }

  const Chart& chart_;
  const std::span<const double> weights_;
  const std::size_t models_;
  const std::vector<Choice> choices_;  // in the order of `by_range`, but the best first in each cell
  const FutureScores future_;
  std::vector<std::vector<Extension>> queues_;  // by the number of positions they would cover

  Lattice lattice_;
  std::vector<Position> positions_;  // by node
  std::vector<State> states_;        // by node and language model

  // The stack being filled.
  std::vector<Hypothesis> stack_;
  std::vector<State> stack_states_;
  std::vector<LinkedArc> stack_arcs_;
  std::vector<int> slots_;
  std::vector<std::pair<double, std::size_t>> ranking_;
};

}  // namespace

Lattice search_stacks(const Chart& chart, std::span<const double> weights, int beam,
                      const Deadline& deadline) {
  return StackSearch(chart, weights).run(beam, deadline);
}

}  // namespace plait
