#include "confusion/ihmm.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

namespace plait::confusion {
namespace {

constexpr int kFarBack = -4, kFarAhead = 6;  // jumps from these on share one bucket's mass
constexpr double kToNull = 0.2;
constexpr double kNullEmission =
    0.1;  // so that inserted words take nulls, and do not wander over unrelated ones

using Row = std::vector<double>;

constexpr double bucket(int jump) {
  const double distance = 1 + (jump < 1 ? 1 - jump : jump - 1);
  return 1 / (distance * distance);
}

// The transitions between skeleton words. Far jumps are uniform, so a step costs linear time, not quadratic.
class Jumps {
 public:
  explicit Jumps(int states) : states_(states) {
    for (int from = -1; from < states; ++from) {
      const int behind = std::max(0, from + kFarBack + 1), ahead = std::max(0, states - from - kFarAhead);
      double total = (behind ? bucket(kFarBack) : 0) + (ahead ? bucket(kFarAhead) : 0);
      for (int to = first_near(from); to < last_near(from); ++to) total += bucket(to - from);
      const double scale = (1 - kToNull) / total;
      sources_.push_back({scale, behind ? scale * bucket(kFarBack) / behind : 0,
                          ahead ? scale * bucket(kFarAhead) / ahead : 0});
    }
  }

  // `from` is -1 before the first word.
  double operator()(int from, int to) const {
    const Source& source = sources_[from + 1];
    const int jump = to - from;
    return jump <= kFarBack ? source.back : jump >= kFarAhead ? source.ahead : source.scale * bucket(jump);
  }

  // For each state, the sum or the maximum over where it was reached from.
  template <class Join>
  Row arrive(const Row& mass, Join join) const {
    Row out(states_);
    double far = 0;
    for (int to = kFarAhead; to < states_; ++to)
      out[to] = far = join(far, mass[to - kFarAhead] * (*this)(to - kFarAhead, to));
    far = 0;
    for (int to = states_ - 1 + kFarBack; to >= 0; --to) {
      far = join(far, mass[to - kFarBack] * (*this)(to - kFarBack, to));
      out[to] = join(out[to], far);
    }
    for (int from = 0; from < states_; ++from)
      for (int to = first_near(from); to < last_near(from); ++to)
        out[to] = join(out[to], mass[from] * (*this)(from, to));
    return out;
  }

  // For each state, the sum over where it leads.
  Row leave(const Row& mass) const {
    Row before(states_ + 1), out(states_);
    std::partial_sum(mass.begin(), mass.end(), before.begin() + 1);
    for (int from = 0; from < states_; ++from) {
      const Source& source = sources_[from + 1];
      out[from] =
          source.back * before[first_near(from)] + source.ahead * (before.back() - before[last_near(from)]);
      for (int to = first_near(from); to < last_near(from); ++to) out[from] += mass[to] * (*this)(from, to);
    }
    return out;
  }

 private:
  struct Source {
    double scale, back, ahead;
  };

  int first_near(int from) const { return std::max(0, from + kFarBack + 1); }
  int last_near(int from) const { return std::min(states_, from + kFarAhead); }

  int states_;
  std::vector<Source> sources_;
};

// A state and its null lead on alike, so `both` joins them; `real` is the state's own share.
struct Column {
  Row real, both;
};

class Model {
 public:
  Model(const Words& hypothesis, std::span<const float> emissions, int states)
      : hypothesis_(hypothesis), emissions_(emissions), states_(states), jumps_(states) {}

  struct Visit {
    int state;
    bool null;
  };

  std::vector<Visit> viterbi() const {
    const auto columns = forward([](double one, double other) { return std::max(one, other); });
    std::vector<Visit> path(columns.size());
    int state = best_of(columns.back().both);
    for (int word = static_cast<int>(columns.size()) - 1; word >= 0; --word) {
      path[word] = {state, columns[word].real[state] < columns[word].both[state]};
      if (path[word].null || word == 0) continue;
      Row arrivals = columns[word - 1].both;
      for (int from = 0; from < states_; ++from) arrivals[from] *= jumps_(from, state);
      state = best_of(arrivals);
    }
    return path;
  }

  // The forward-backward posterior of each word's link on the path.
  Row posteriors(const std::vector<Visit>& path) const {
    const auto columns = forward(std::plus{});
    Row out(path.size()), rest(states_, 1);
    for (int word = static_cast<int>(path.size()) - 1; word >= 0; --word) {
      const double total = std::inner_product(rest.begin(), rest.end(), columns[word].both.begin(), 0.0);
      out[word] = columns[word].real[path[word].state] * rest[path[word].state] / total;
      Row emitted(states_);
      for (int state = 0; state < states_; ++state) emitted[state] = rest[state] * emission(word, state);
      const Row onward = jumps_.leave(emitted);
      for (int state = 0; state < states_; ++state)
        rest[state] = onward[state] + rest[state] * kToNull * kNullEmission;
      const double scale = std::ranges::max(rest);
      for (double& value : rest) value /= scale;
    }
    return out;
  }

 private:
  static int best_of(const Row& row) { return static_cast<int>(std::ranges::max_element(row) - row.begin()); }

  double emission(int word, int state) const {
    return emissions_[static_cast<std::size_t>(hypothesis_[word]) * states_ + state];
  }

  template <class Join>
  std::vector<Column> forward(Join join) const {
    std::vector<Column> columns;
    for (int word = 0; word < std::ssize(hypothesis_); ++word) {
      Column column{word ? jumps_.arrive(columns.back().both, join) : Row(states_), Row(states_)};
      for (int state = 0; state < states_; ++state) {
        column.real[state] = (word ? column.real[state] : jumps_(-1, state)) * emission(word, state);
        const double null = word ? columns.back().both[state] * kToNull * kNullEmission : 0;
        column.both[state] = join(column.real[state], null);
      }
      const double scale = std::ranges::max(column.both);
      for (double& value : column.real) value /= scale;
      for (double& value : column.both) value /= scale;
      columns.push_back(std::move(column));
    }
    return columns;
  }

  const Words& hypothesis_;
  std::span<const float> emissions_;
  int states_;
  Jumps jumps_;
};

}  // namespace

std::vector<Link> align_by_ihmm(const Words& hypothesis, std::span<const float> emissions, int states) {
  const int length = static_cast<int>(hypothesis.size());
  std::vector<Link> links;
  if (states == 0 || length == 0) {
    for (int word = 0; word < length; ++word) links.push_back({word, kNone});
    for (int state = 0; state < states; ++state) links.push_back({kNone, state});
    return links;
  }
  const Model model(hypothesis, emissions, states);
  const auto path = model.viterbi();
  const Row posteriors = model.posteriors(path);
  std::vector<std::vector<int>> visitors(states);
  for (int word = 0; word < length; ++word) visitors[path[word].state].push_back(word);
  // Of the words linked to one state the surest keeps the link; the others are insertions around it.
  const auto sureness = [&](int word) { return path[word].null ? -1 : posteriors[word]; };
  for (int state = 0; state < states; ++state) {
    if (visitors[state].empty()) {
      links.push_back({kNone, state});
      continue;
    }
    const int keeper = std::ranges::max(visitors[state], {}, sureness);
    for (const int word : visitors[state]) links.push_back({word, word == keeper ? state : kNone});
  }
  return links;
}

}  // namespace plait::confusion
