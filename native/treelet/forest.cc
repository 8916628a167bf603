#include "treelet/forest.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "require.h"

namespace plait::treelet {

Forest::Forest(Tree source, Mappings mappings, std::span<const WordPair> pairs, std::span<const float> odds,
               Models language_models)
    : tree(std::move(source)),
      models(std::move(language_models)),
      mappings_(std::move(mappings)),
      pairs_(tree.size()),
      children_(tree.size()),
      cell_at_(std::size_t(tree.size()) * kWidestCell, -1) {
  validate();
  require(pairs.size() == odds.size(), "each pair of words needs its odds");
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const auto [left, right, relation] = pairs[at];
    require(0 <= left && left < right && right < tree.size() && 0 <= relation && relation < kRelations &&
                std::isfinite(odds[at]),
            "a pair of words is wrong");
    pairs_[left].push_back({right, relation, odds[at]});
  }
  for (int word = 0; word < tree.size(); ++word)
    if (tree.head(word) >= 0) children_[tree.head(word)].push_back(word);

  std::vector<int> order(mappings_.places.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [this](int mapping) {
    const auto& [span, slots] = mappings_.places[mapping];
    return std::tuple(span.end, -span.start, slots[0].start, slots[0].end, slots[1].start, slots[1].end);
  });
  auto next = order.begin();
  for (int end = 1; end <= tree.size(); ++end)
    for (Span span{end - 1, end}; span.start >= std::max(0, end - kWidestCell); --span.start) {
      const auto first = next;
      while (next != order.end() && mappings_.places[*next].span == span) ++next;
      if (first != next || joins(span)) add_cell(span, {first, next});
    }
}

void Forest::validate() const {
  const std::size_t count = mappings_.places.size();
  const auto& offsets = mappings_.offsets;
  require(offsets.size() == count + 1 && offsets[0] == 0 && std::ranges::is_sorted(offsets) &&
              std::size_t(offsets.back()) == mappings_.nodes.size() &&
              mappings_.features.size() == count * columns(),
          "the mappings' arrays do not match");
  for (float value : mappings_.features) require(std::isfinite(value), "a feature is not a finite number");
  for (const LanguageModel& model : models.ngrams) {
    require(model.words.size() == models.roles.size(), "a word has no number");
    for (Word word : model.words) require(word < model.table.words(), "a word is outside a language model");
  }
  for (const Roles& roles : models.roles)
    require(
        std::max({roles.dependent, roles.head_of_left, roles.head_of_right}) < models.dependencies.words(),
        "a word is outside the dependency model");
  for (int mapping = 0; mapping < int(count); ++mapping) validate_mapping(mapping);
}

void Forest::validate_mapping(int mapping) const {
  const Place& place = mappings_.places[mapping];
  require(tree.holds(place.span) && place.span.size() <= kWidestCell, "a mapping lies outside the tree");
  const auto own = nodes({place, mapping});
  const int size = int(own.size());
  int uses[kMostSlots] = {};
  for (const TargetNode& node : own) {
    require(-kMostSlots <= node.symbol && node.symbol < std::ssize(models.roles) && -1 <= node.head &&
                node.head < size && (node.origin == -1 || place.span.holds(node.origin)),
            "a target node is wrong");
    if (node.is_slot()) ++uses[node.slot()];
  }
  for (const TargetNode& node : own)
    for (int above = node.head, steps = 0; above >= 0; above = own[above].head)
      require(++steps < size, "a target treelet has a cycle");
  for (int slot = 0; slot < kMostSlots; ++slot) {
    const Span span = place.slots[slot];
    require(span == Span{}
                ? uses[slot] == 0
                : uses[slot] == 1 && tree.holds(span) && place.span.holds(span) && span != place.span,
            "a slot is wrong");
  }
}

std::span<const float> Forest::features(const Rule& mapping) const {
  return std::span(mappings_.features).subspan(std::size_t(mapping.mapping) * columns(), columns());
}

std::span<const TargetNode> Forest::nodes(const Rule& rule) const {
  static constexpr TargetNode kHalves[] = {{-1, -1, -1}, {-2, -1, -1}, {-1, -1, -1}};
  if (rule.is_join()) return {kHalves + rule.inverted, 2};
  const int first = mappings_.offsets[rule.mapping];
  return std::span(mappings_.nodes).subspan(first, mappings_.offsets[rule.mapping + 1] - first);
}

bool Forest::joins(Span span) const {
  if (span.size() <= kWidestFree) return true;
  const Shape shape = tree.shape(span);
  if (shape.kind != kConnected || !shape.closed) return false;
  const Span family = tree.family(shape.top);
  return span.start <= family.start || family.end <= span.end;
}

void Forest::add_cell(Span span, std::span<const int> mappings) {
  Cell cell{span, {}, {}, {}};
  for (int mapping : mappings) {
    if (cell.mappings.empty() || rules_.back().place != mappings_.places[mapping])
      cell.mappings.emplace_back();
    cell.mappings.back().push_back(add_mapping(mapping));
  }
  const bool joined = joins(span);
  for (int middle = span.start + 1; middle < span.end; ++middle) {
    const Span left{span.start, middle}, right{middle, span.end};
    if (this->cell(left) < 0 || this->cell(right) < 0) continue;
    cell.sequences.push_back(add_join(left, right));
    if (joined) cell.inversions.push_back(add_inversion(rules_.back()));
  }
  cell.ending = add_join({0, span.start}, span);
  cell_at_[index(span)] = int(cells_.size());
  cells_.push_back(std::move(cell));
}

int Forest::add_mapping(int mapping) {
  Rule rule{mappings_.places[mapping], mapping};
  const Span span = rule.place.span;
  rule.details = {int(details_.size()), int(details_.size()) + span.size()};
  details_.resize(rule.details.end, -1);
  const auto stands_for = [&](int word) -> int& { return details_[rule.details.start + word - span.start]; };
  const auto own = nodes(rule);
  for (int at = 0; at < std::ssize(own); ++at) {
    const TargetNode& node = own[at];
    if (node.is_slot()) continue;
    rule.structure[kWords] += 1;
    // Of several words with one origin, the one that the others depend on.
    if (node.origin >= 0 && (node.head < 0 || own[node.head].origin != node.origin))
      stands_for(node.origin) = at;
  }
  for (int at = 0; at < std::ssize(own); ++at) {
    if (!own[at].is_slot()) continue;
    const Span slot = rule.place.slots[own[at].slot()];
    for (int word = slot.start; word < slot.end; ++word) stands_for(word) = at;
    rule.structure[kOpenSlots] += !tree.shape(slot).closed;
  }
  const Shape shape = tree.shape(span);
  rule.structure[kMappings] = 1;
  rule.structure[kClosedMappings] = shape.closed && span.size() > 1;
  rule.structure[kFragmentMappings] = shape.kind == kFragment;
  score_order(rule, stands_for);
  rules_.push_back(rule);
  return int(rules_.size()) - 1;
}

int Forest::add_join(Span left, Span right) {
  Rule rule{{{left.start, right.end}, {left, right}}};
  rule.details.start = int(details_.size());
  const Span near{std::max(left.start, left.end - kWidestCell), left.end};
  for (int word = right.start; word < right.end; ++word) {
    if (near.holds(tree.head(word))) details_.push_back(word);
    const auto& children = children_[word];
    for (auto child = std::ranges::lower_bound(children, near.start);
         child != children.end() && *child < near.end; ++child)
      details_.push_back(*child);
  }
  rule.details.end = int(details_.size());
  rules_.push_back(rule);
  return int(rules_.size()) - 1;
}

int Forest::add_inversion(Rule rule) {
  const Span left = rule.place.slots[0];
  rule.inverted = true;
  rule.structure[kInversions] = 1;
  rule.structure[kInvertedWords] = float(rule.place.span.size());
  rule.structure[kInvertedFragments] = tree.shape(rule.place.span).kind == kFragment;
  for (Span half : rule.place.slots) rule.structure[kInvertedOpen] += !tree.shape(half).closed;
  score_order(rule, [left](int word) { return int(left.holds(word)); });
  rules_.push_back(rule);
  return int(rules_.size()) - 1;
}

template <class Rank>
void Forest::score_order(Rule& rule, Rank rank) const {
  const Span span = rule.place.span;
  for (int word = span.start; word < span.end; ++word)
    for (const Later& later : pairs_[word])
      if (later.word < span.end && rank(later.word) >= 0 && rank(later.word) < rank(word))
        rule.structure[kOrder + later.relation] += later.odds;
}

}  // namespace plait::treelet
