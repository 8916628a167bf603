#include "treelet/search.h"

#include <deque>
#include <numeric>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "treelet/partial.h"

namespace plait::treelet {
namespace {

using Beam = std::vector<const Partial*>;  // best first

// Rules that share a place, best first, and the partials that can fill their slots.
struct Cube {
  std::span<const int> rules;
  const Beam* parts[kMostSlots] = {};
  int extent(int side) const {
    return side == 0 ? int(rules.size()) : parts[side - 1] ? int(parts[side - 1]->size()) : 1;
  }
};

using Corner = std::array<int, 1 + kMostSlots>;

struct Candidate {
  Partial partial;
  const Cube* cube;
  Corner corner;
};

class Search {
 public:
  Search(const Forest& forest, std::span<const double> weights)
      : forest_(forest),
        weights_(weights),
        units_(forest.cells().size()),
        wholes_(forest.cells().size()),
        prefixes_(forest.tree.size() + 1) {
    for (const Rule& rule : forest.rules()) rule_scores_.push_back(score_of(rule));
    Partial& start = kept_.emplace_back();
    for (std::size_t at = 0; at < start.readings.size(); ++at)
      start.readings[at].end.state = forest.models.ngrams[at].table.begin();
    prefixes_[0] = {&start};
  }

  const Beam& run(int count, int beam, const Deadline& deadline) {
    const auto& cells = forest_.cells();
    for (int end = 1, cell = 0; end <= forest_.tree.size(); ++end) {
      const bool hurried = deadline.expired();
      std::vector<Cube> endings;
      for (; cell < std::ssize(cells) && cells[cell].span.end == end; ++cell) {
        fill_units(cell, hurried ? 1 : beam, hurried);
        if (!hurried) fill_wholes(cell, (beam + 1) / 2);
        endings.push_back({{&cells[cell].ending, 1}, {&prefixes_[cells[cell].span.start], &units_[cell]}});
      }
      prefixes_[end] = best_of(endings, hurried ? 1 : std::max(2 * beam, count), end == forest_.tree.size());
    }
    return prefixes_.back();
  }

 private:
  // A unit is a mapping or an inversion. Sequences take one at a time, so each is derived in one way only.
  void fill_units(int index, int beam, bool hurried) {
    const Cell& cell = forest_.cells()[index];
    auto groups = cell.mappings;
    std::vector<Cube> cubes;
    for (auto& rules : groups) {
      rank(rules);
      cubes.push_back(cube_of(rules));
    }
    if (!hurried)
      for (const int& rule : cell.inversions) cubes.push_back(cube_of({&rule, 1}));
    units_[index] = best_of(cubes, beam);
  }

  void fill_wholes(int index, int beam) {
    std::vector<Cube> cubes;
    for (const int& rule : forest_.cells()[index].sequences) {
      cubes.push_back(cube_of({&rule, 1}));
      cubes.back().parts[1] = &units_[forest_.cell(forest_.rules()[rule].place.slots[1])];
    }
    Beam all = best_of(cubes, beam);
    all.insert(all.end(), units_[index].begin(), units_[index].end());
    wholes_[index] = distinct(std::move(all));
  }

  Cube cube_of(std::span<const int> rules) const {
    Cube cube{rules};
    for (int slot = 0; slot < kMostSlots; ++slot) {
      const Span span = forest_.rules()[rules[0]].place.slots[slot];
      if (span.size() > 0)
        cube.parts[slot] = forest_.cell(span) < 0 ? &nothing_ : &wholes_[forest_.cell(span)];
    }
    return cube;
  }

  // Sorts mappings by their scores and by what the n-gram models make of their words alone.
  void rank(std::vector<int>& rules) const {
    std::vector<std::pair<double, int>> ranked;
    for (int rule : rules) {
      double score = rule_scores_[rule];
      for (std::size_t at = 0; at < forest_.models.ngrams.size(); ++at) {
        const LanguageModel& model = forest_.models.ngrams[at];
        State state = kNoContext;
        for (const TargetNode& node : forest_.nodes(forest_.rules()[rule]))
          if (node.is_slot()) {
            state = kNoContext;
          } else {
            score += ngram_weight(at) * model.table.score(state, model.words[node.symbol]);
          }
      }
      ranked.emplace_back(-score, rule);
    }
    std::ranges::sort(ranked);
    std::ranges::transform(ranked, rules.begin(), &std::pair<double, int>::second);
  }

  Beam best_of(const std::vector<Cube>& cubes, int beam, bool ends_sentence = false) {
    candidates_.clear();
    std::priority_queue<std::pair<double, std::size_t>> queue;
    const auto offer = [&](const Cube& cube, const Corner& corner) {
      for (int side = 0; side < int(corner.size()); ++side)
        if (corner[side] >= cube.extent(side)) return;
      candidates_.push_back({build(cube, corner, ends_sentence), &cube, corner});
      queue.emplace(candidates_.back().partial.score, candidates_.size() - 1);
    };
    for (const Cube& cube : cubes) offer(cube, {});
    Beam best;
    seen_.clear();
    // Many derivations spell the same words, and only distinct ones count towards the beam.
    for (int pops = 0; !queue.empty() && std::ssize(seen_) < beam && pops / kPopsAPlace < beam; ++pops) {
      const Candidate candidate = candidates_[queue.top().second];
      queue.pop();
      const auto [earlier, is_new] = seen_.try_emplace(candidate.partial.hash, nullptr);
      if (is_new) best.push_back(earlier->second = &kept_.emplace_back(candidate.partial));
      if (earlier->second->score < candidate.partial.score) *earlier->second = candidate.partial;
      // A corner is reached only from the one that is less in its first side that is not 0.
      for (std::size_t side = 0; side < candidate.corner.size(); ++side) {
        Corner next = candidate.corner;
        ++next[side];
        offer(*candidate.cube, next);
        if (candidate.corner[side] > 0) break;
      }
    }
    sort(best);
    return best;
  }

  Partial build(const Cube& cube, const Corner& corner, bool ends_sentence) const {
    const Models& models = forest_.models;
    Partial partial;
    partial.rule = &forest_.rules()[cube.rules[corner[0]]];
    partial.rules_score = rule_scores_[cube.rules[corner[0]]];
    for (int slot = 0; slot < kMostSlots; ++slot)
      if (cube.parts[slot]) partial.parts[slot] = (*cube.parts[slot])[corner[1 + slot]];
    for (const TargetNode& node : forest_.nodes(*partial.rule))
      if (node.is_slot()) {
        partial.append(models, *partial.parts[node.slot()]);
      } else {
        partial.append(models, node.symbol);
      }
    partial.dependencies += score_arcs(forest_, partial);
    partial.score = partial.rules_score + weights_[forest_.dependency_column()] * partial.dependencies;
    for (std::size_t at = 0; at < models.ngrams.size(); ++at) {
      if (ends_sentence) partial.readings[at].append(models.ngrams[at].table, kSentenceEnd);
      partial.score += ngram_weight(at) * partial.readings[at].end.total;
    }
    return partial;
  }

  static void sort(Beam& beam) { std::ranges::stable_sort(beam, std::greater(), &Partial::score); }

  static Beam distinct(Beam beam) {
    sort(beam);
    std::unordered_set<std::uint64_t> seen;
    std::erase_if(beam, [&](const Partial* partial) { return !seen.insert(partial->hash).second; });
    return beam;
  }

  double score_of(const Rule& rule) const {
    const auto dot = [](const auto& values, auto weights) {
      return std::inner_product(values.begin(), values.end(), weights, 0.0);
    };
    return dot(rule.structure, weights_.begin() + forest_.columns()) +
           (rule.is_join() ? 0 : dot(forest_.features(rule), weights_.begin()));
  }

  double ngram_weight(std::size_t model) const { return weights_[forest_.dependency_column() + 1 + model]; }

  static constexpr int kPopsAPlace = 4;

  const Forest& forest_;
  std::span<const double> weights_;
  std::vector<double> rule_scores_;
  std::vector<Beam> units_, wholes_;  // by cell
  std::vector<Beam> prefixes_;        // by end
  const Beam nothing_;
  std::deque<Partial> kept_;
  std::vector<Candidate> candidates_;
  std::unordered_map<std::uint64_t, Partial*> seen_;
};

// Reads a derivation off as words, and sums its features. A long sentence is too deep for recursion.
void flatten(const Forest& forest, const Partial& whole, Translations& into) {
  std::vector<double> features(forest.width());
  std::vector<std::pair<const Partial*, const TargetNode*>> pending{{&whole, nullptr}};
  while (!pending.empty()) {
    const auto [partial, word] = pending.back();
    pending.pop_back();
    if (word) {
      into.words.push_back(word->symbol);
      into.origins.push_back(word->origin);
    }
    if (!partial || !partial->rule) continue;
    const Rule& rule = *partial->rule;
    for (int at = 0; at < kStructures; ++at) features[forest.columns() + at] += rule.structure[at];
    for (int at = 0; !rule.is_join() && at < forest.columns(); ++at)
      features[at] += forest.features(rule)[at];
    const auto nodes = forest.nodes(rule);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node)
      pending.emplace_back(node->is_slot() ? partial->parts[node->slot()] : nullptr,
                           node->is_slot() ? nullptr : &*node);
  }
  features[forest.dependency_column()] = whole.dependencies;
  for (std::size_t at = 0; at < whole.readings.size(); ++at)
    features[forest.dependency_column() + 1 + at] = whole.readings[at].end.total;
  into.features.insert(into.features.end(), features.begin(), features.end());
  into.offsets.push_back(int(into.words.size()));
  into.scores.push_back(whole.score);
}

}  // namespace

Translations search(const Forest& forest, std::span<const double> weights, int count, int beam,
                    const Deadline& deadline) {
  Search search(forest, weights);
  Translations found;
  for (const Partial* partial : search.run(count, beam, deadline))
    if (std::ssize(found.scores) < count) flatten(forest, *partial, found);
  return found;
}

}  // namespace plait::treelet
