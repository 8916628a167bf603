// Every way to build a translation of one tree from mappings, whatever the weights.
//
// A cell is a span of the source. It is translated by a mapping, whose slots are smaller cells, or by
// joining two smaller cells in their order or in the reverse, which is how a dependent that no mapping
// covers finds its place. The sentence is then a sequence of cells.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "search/ngram_table.h"
#include "treelet/match.h"

namespace plait::treelet {

// Any span up to kWidestFree words is a cell, so that a wrong parse forbids no local order. Wider ones,
// up to kWidestCell, must be a head with all its dependents on one side: a head with c children then
// adds 2c cells, where Quirk's search tries c! orders.
inline constexpr int kWidestFree = 8, kWidestCell = 40;

enum Relation { kHeadAndChild, kTwoSiblings, kNeighbours, kRelations };

// The features that the forest adds to those of the mappings. The order model's are kOrder + a Relation.
enum Structure {
  kWords,
  kMappings,
  kClosedMappings,
  kFragmentMappings,
  kOpenSlots,
  kInversions,
  kInvertedWords,
  kInvertedOpen,
  kInvertedFragments,
  kOrder,
  kStructures = kOrder + int(kRelations)
};

// A node of a mapping's target treelet.
struct TargetNode {
  int symbol;  // a word of the forest, or -1 - k for slot k
  int head;    // another node of the mapping, or -1
  int origin;  // the source word that it translates, or -1
  bool is_slot() const { return symbol < 0; }
  int slot() const { return -1 - symbol; }
};

struct Mappings {
  std::vector<Place> places;
  std::vector<int> offsets;  // into `nodes`
  std::vector<TargetNode> nodes;
  int columns = 0;
  std::vector<float> features;
};

// Two source words, and the order model's log odds that their translations change places.
struct WordPair {
  int left, right, relation;
};

struct LanguageModel {
  NgramTable table;
  std::vector<Word> words;  // its number for each word of the forest
};

// A word's three numbers in the dependency bigram model.
struct Roles {
  Word dependent, head_of_left, head_of_right;
};

struct Models {
  std::array<LanguageModel, 2> ngrams;
  NgramTable dependencies;
  std::vector<Roles> roles;
};

// A mapping at its place, or a join, whose two halves are its slots.
struct Rule {
  Place place;
  int mapping = -1;
  bool inverted = false;
  Span details;  // into the forest's `details_`
  std::array<float, kStructures> structure{};
  bool is_join() const { return mapping < 0; }
};

struct Cell {
  Span span;
  std::vector<std::vector<int>> mappings;  // rules, grouped by place
  std::vector<int> inversions, sequences;
  int ending = -1;  // the rule that puts this cell after all the words before it
};

class Forest {
 public:
  Forest(Tree tree, Mappings mappings, std::span<const WordPair> pairs, std::span<const float> odds,
         Models models);

  // A feature vector is: the mappings' columns, the structures, the dependency bigrams, the n-gram models.
  int columns() const { return mappings_.columns; }
  int dependency_column() const { return columns() + kStructures; }
  int width() const { return dependency_column() + 1 + int(models.ngrams.size()); }

  // By their ends, and then the narrowest first: each comes after its parts.
  const std::vector<Cell>& cells() const { return cells_; }
  // The index of a span's cell, or -1.
  int cell(Span span) const { return span.size() > kWidestCell ? -1 : cell_at_[index(span)]; }
  const std::vector<Rule>& rules() const { return rules_; }

  std::span<const float> features(const Rule& mapping) const;
  std::span<const TargetNode> nodes(const Rule& rule) const;
  // The node of a mapping that stands for a source word, or -1.
  int node_of(const Rule& mapping, int word) const {
    return details_[mapping.details.start + word - mapping.place.span.start];
  }
  // The source words in one half of a join whose heads are in the other.
  std::span<const int> attached(const Rule& join) const {
    return std::span(details_).subspan(join.details.start, join.details.size());
  }

  const Tree tree;
  const Models models;

 private:
  struct Later {
    int word, relation;
    float odds;
  };

  static std::size_t index(Span span) { return std::size_t(span.start) * kWidestCell + span.size() - 1; }
  void validate() const;
  void validate_mapping(int mapping) const;
  bool joins(Span span) const;
  void add_cell(Span span, std::span<const int> mappings);
  int add_mapping(int mapping);
  int add_join(Span left, Span right);
  int add_inversion(Rule sequence);
  // Adds the odds of the pairs in the rule's span that `rank` puts out of order. A rank of -1 is none.
  template <class Rank>
  void score_order(Rule& rule, Rank rank) const;

  Mappings mappings_;
  std::vector<std::vector<Later>> pairs_;  // by left word
  std::vector<std::vector<int>> children_;
  std::vector<Cell> cells_;
  std::vector<int> cell_at_, details_;
  std::vector<Rule> rules_;
};

}  // namespace plait::treelet
