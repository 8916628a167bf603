#include "confusion/lattice.h"

#include <algorithm>
#include <numeric>

namespace plait::confusion {
namespace {

constexpr Word kBoundary = -1, kForgotten = -2;
constexpr double kMajority = 0.5 + 1e-9;  // a tie is none, however it rounds

using Context = std::array<Word, kOrders - 1>;  // the latest word first
using Guard = std::uint64_t;                    // a hash of the bag of guarded words so far

// The SplitMix64 finaliser: sums of its values tell bags apart.
Guard scatter(Guard value) {
  value = (value + 1) * 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

int shared_length(const Context& one, const Context& other) {
  return static_cast<int>(std::ranges::mismatch(one, other).in1 - one.begin());
}

Context pushed(Context context, Word word) {
  std::shift_right(context.begin(), context.end(), 1);
  context[0] = word;
  return context;
}

// One voter's word in one column. Column 0 is the start, column s + 1 is slot s, and the last is the end.
struct Occurrence {
  Context before, after;
  Guard guard;
  double weight;
  int next_column;
  Word next_word;
  Guard next_guard;
  bool next_has_majority;
};

struct Node {
  Context context;
  Guard guard;
  int majorities;  // how many of the last two words, counting back, won over half of their slot's vote
  int id;
};

class Unfolding {
 public:
  Unfolding(const std::vector<Voter>& voters, const Words& guards)
      : last_(static_cast<int>(voters[0].positions.size()) + 1), columns_(last_ + 1), nodes_(last_ + 1),
        furthest_(last_ + 1, last_) {
    for (const Voter& voter : voters) enter(voter, guards);
    for (auto& column : columns_)
      for (Occurrence& each : column) each.next_has_majority = vote(each.next_column, each.next_word) > kMajority;
    for (int column = last_ - 2; column >= 0; --column)
      furthest_[column] = columns_[column + 1].size() < voters.size() ? furthest_[column + 1] : column + 1;
  }

  std::vector<Edge> run() {
    node(0, columns_[0][0].after, 0, 2);
    for (int column = 0; column < last_; ++column)
      for (const Node& from : nodes_[column]) expand(column, from);
    return live_edges();
  }

 private:
  void enter(const Voter& voter, const Words& guards) {
    const int length = static_cast<int>(voter.words.size());
    std::vector<int> column_of(length + 1, last_);
    for (int slot = 0; slot + 1 < last_; ++slot)
      if (voter.positions[slot] >= 0) column_of[voter.positions[slot]] = slot + 1;
    Occurrence here{.weight = voter.weight};
    here.after.fill(kBoundary);
    int column = 0;
    for (int position = 0; position <= length; ++position) {
      const Word word = position < length ? voter.words[position] : kBoundary;
      here.next_column = column_of[position];
      here.next_word = word;
      here.next_guard = here.guard + (word != kBoundary && guards[word] >= 0 ? scatter(guards[word]) : 0);
      columns_[column].push_back(here);
      here = {.before = here.after, .after = pushed(here.after, word), .guard = here.next_guard, .weight = voter.weight};
      column = column_of[position];
    }
    columns_[last_].push_back(here);
  }

  double vote(int column, Word word) const {
    double total = 0;
    for (const Occurrence& each : columns_[column]) total += each.after[0] == word ? each.weight : 0;
    return total;
  }

  int node(int column, const Context& context, Guard guard, int majorities) {
    for (const Node& known : nodes_[column])
      if (column == last_ || (known.context == context && known.guard == guard && known.majorities == majorities))
        return known.id;
    nodes_[column].push_back({context, guard, majorities, node_count_});
    return node_count_++;
  }

  void expand(int column, const Node& from) {
    const auto first = std::ssize(edges_);
    for (const Occurrence& guide : columns_[column]) {
      const bool onward = guide.next_column > column && guide.next_column <= furthest_[column];
      if (!onward || guide.guard != from.guard) continue;
      const int shared = shared_length(guide.after, from.context);
      if (shared < (from.majorities == 2 && guide.next_has_majority ? 1 : 2)) continue;
      const auto same = [&](const Edge& edge) { return edge.slot == guide.next_column - 1 && edge.word == guide.next_word; };
      if (std::none_of(edges_.begin() + first, edges_.end(), same)) follow(column, from, guide);
    }
  }

  void follow(int column, const Node& from, const Occurrence& guide) {
    Edge edge{from.id, 0, guide.next_word, column, guide.next_column - 1, {}};
    int longest = 0;
    for (const Occurrence& other : columns_[guide.next_column]) {
      if (other.after[0] != edge.word) continue;
      const int shared = shared_length(other.before, from.context);
      for (int order = 0; order <= shared; ++order) edge.votes[order] += static_cast<float>(other.weight);
      longest = std::max(longest, shared);
    }
    // Words that no voter here shares can win no later vote, so paths that differ only in them meet.
    Context context = pushed(from.context, edge.word);
    for (int at = longest + 1; at < kOrders - 1; ++at) context[at] = kForgotten;
    const int majorities = guide.next_has_majority ? std::min(2, from.majorities + 1) : 0;
    edge.end = node(guide.next_column, context, guide.next_guard, majorities);
    edges_.push_back(edge);
  }

  // Drops the dead ends that shifted hypotheses leave, and numbers the nodes by column.
  std::vector<Edge> live_edges() {
    std::vector<char> live(node_count_);
    for (const Node& end : nodes_[last_]) live[end.id] = true;
    for (auto edge = edges_.rbegin(); edge != edges_.rend(); ++edge) live[edge->start] |= live[edge->end];
    std::erase_if(edges_, [&](const Edge& edge) { return !live[edge.end]; });
    std::vector<int> number(node_count_);
    int count = 0;
    for (const auto& column : nodes_)
      for (const Node& each : column)
        if (live[each.id]) number[each.id] = count++;
    for (Edge& edge : edges_) {
      edge.start = number[edge.start];
      edge.end = number[edge.end];
    }
    return std::move(edges_);
  }

  const int last_;
  std::vector<std::vector<Occurrence>> columns_;
  std::vector<std::vector<Node>> nodes_;
  std::vector<int> furthest_;  // by column: the first later one that has no empty arc
  std::vector<Edge> edges_;
  int node_count_ = 0;
};

}  // namespace

std::vector<Edge> unfold(const std::vector<Voter>& voters, const Words& guards) {
  return Unfolding(voters, guards).run();
}

}  // namespace plait::confusion
