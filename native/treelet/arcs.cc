// The target tree of a derivation. Inside a mapping its arcs are the mapping's own, so heads may switch.
// Between the halves of a join they follow the source's arcs, as in Quirk et al. (2005).
#include "treelet/partial.h"

namespace plait::treelet {
namespace {

constexpr int kNone = -1;

// The innermost partial that is a mapping and covers a source word.
const Partial& past_joins(const Partial& partial, int source) {
  const Partial* at = &partial;
  while (at->rule->is_join()) at = at->parts[at->rule->place.slots[1].holds(source)];
  return *at;
}

// The target word that takes the dependents of a source word.
int image(const Forest& forest, const Partial& around, int source) {
  const Partial& partial = past_joins(around, source);
  const int at = forest.node_of(*partial.rule, source);
  if (at < 0) return kNone;
  const TargetNode& node = forest.nodes(*partial.rule)[at];
  return node.is_slot() ? image(forest, *partial.parts[node.slot()], source) : node.symbol;
}

int top_of(const Forest& forest, const Partial& partial, const TargetNode& node);

// The root of the target treelet that holds a source word's translation.
int root_over(const Forest& forest, const Partial& around, int source) {
  const Partial& partial = past_joins(around, source);
  const auto nodes = forest.nodes(*partial.rule);
  int at = forest.node_of(*partial.rule, source);
  if (at < 0) return kNone;
  if (nodes[at].is_slot() && nodes[at].head < 0)
    return root_over(forest, *partial.parts[nodes[at].slot()], source);
  while (nodes[at].head >= 0) at = nodes[at].head;
  return top_of(forest, partial, nodes[at]);
}

// A node's word, or the word that heads what fills it.
int top_of(const Forest& forest, const Partial& partial, const TargetNode& node) {
  if (!node.is_slot()) return node.symbol;
  const int top = forest.tree.shape(partial.rule->place.slots[node.slot()]).top;
  return root_over(forest, *partial.parts[node.slot()], top);
}

// How much likelier the head makes its dependent. As a ratio, it lets an arc with no word score nothing.
float score_arc(const Models& models, int head, int dependent, bool dependent_first) {
  if (head == kNone || dependent == kNone) return 0;
  const Roles& roles = models.roles[head];
  const Word word = models.roles[dependent].dependent;
  State state = kNoContext, alone = kNoContext;
  models.dependencies.score(state, dependent_first ? roles.head_of_left : roles.head_of_right);
  return float(models.dependencies.score(state, word) - models.dependencies.score(alone, word));
}

}  // namespace

float score_arcs(const Forest& forest, const Partial& partial) {
  const Rule& rule = *partial.rule;
  float score = 0;
  if (rule.is_join()) {
    for (int child : forest.attached(rule)) {
      const int head = forest.tree.head(child);
      score += score_arc(forest.models, image(forest, partial, head), root_over(forest, partial, child),
                         (child < head) != rule.inverted);
    }
    return score;
  }
  const auto nodes = forest.nodes(rule);
  for (int at = 0; at < std::ssize(nodes); ++at)
    if (const int head = nodes[at].head; head >= 0)
      score += score_arc(forest.models, top_of(forest, partial, nodes[head]),
                         top_of(forest, partial, nodes[at]), at < head);
  return score;
}

}  // namespace plait::treelet
