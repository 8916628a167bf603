#include "confusion/evidence.h"

#include <algorithm>
#include <span>

namespace plait::confusion {
namespace {

constexpr Word kEdge = -1, kPadding = -2;
constexpr std::size_t kBits = 64;

}  // namespace

Evidence::Evidence(std::vector<Words> hypotheses, std::vector<bool> ends_clause, std::size_t reach)
    : hypotheses_(std::move(hypotheses)),
      ends_clause_(std::move(ends_clause)),
      reach_(reach),
      blocks_(hypotheses_.size() / kBits + 1),
      holders_(2 * vocabulary() * blocks_),
      runs_(hypotheses_.size()) {
  for (std::size_t row = 0; row < hypotheses_.size(); ++row)
    for (const Words& clause : clauses(hypotheses_[row]))
      for (const Word word : clause)
        holders_[word * blocks_ + row / kBits] |= std::uint64_t{1} << row % kBits;
}

bool Evidence::bears_out(const Words& result) {
  if (std::ranges::count(hypotheses_, result)) return true;
  return std::ranges::all_of(clauses(result), [&](const Words& own) { return belong_together(own); }) &&
         !has_surplus(result);
}

std::vector<Words> Evidence::clauses(const Words& words) const {
  std::vector<Words> found;
  for (auto begin = words.begin(); begin != words.end();) {
    const auto end = std::find_if(begin, words.end(), [&](Word word) { return ends_clause_[word]; });
    if (begin != end) found.emplace_back(begin, end).push_back(end[-1] + static_cast<Word>(vocabulary()));
    begin = end == words.end() ? end : end + 1;
  }
  return found;
}

bool Evidence::belong_together(Words clause) const {
  const auto holders = [&](Word word) { return std::span(holders_).subspan(word * blocks_, blocks_); };
  // Where distance does not matter, one word can stand for all that have the same holders.
  if (clause.size() <= reach_) {
    std::ranges::sort(clause, std::ranges::lexicographical_compare, holders);
    clause.erase(std::ranges::unique(clause, std::ranges::equal, holders).begin(), clause.end());
  }
  const auto apart = [](std::uint64_t one, std::uint64_t other) { return (one & other) == 0; };
  for (std::size_t at = 0; at < clause.size(); ++at)
    for (std::size_t before = at - std::min(at, reach_); before < at; ++before)
      if (std::ranges::equal(holders(clause[at]), holders(clause[before]), apart)) return false;
  return true;
}

Evidence::Runs Evidence::runs_of(const Words& words) {
  const int size = static_cast<int>(words.size());
  const auto word = [&](int at) { return at < 0 || at == size ? kEdge : words[at]; };
  Runs runs{{kEdge, word(0), kPadding}};
  for (int at = 0; at < size; ++at) {
    runs.push_back({word(at), kPadding, kPadding});
    runs.push_back({word(at), word(at + 1), kPadding});
    runs.push_back({word(at - 1), word(at), word(at + 1)});
  }
  std::ranges::sort(runs);
  return runs;
}

bool Evidence::has_surplus(const Words& result) {
  const auto count = [](const Runs& runs, const Run& run) {
    return std::ranges::equal_range(runs, run).size();
  };
  const Runs own = runs_of(result);
  for (std::size_t at = 0, times; at < own.size(); at += times) {
    const Run& run = own[at];
    times = count(own, run);
    bool attested = times == 1 && (run[1] == kPadding || run[2] != kPadding);
    for (std::size_t row = 0; !attested && row < hypotheses_.size(); ++row) {
      if (runs_[row].empty()) runs_[row] = runs_of(hypotheses_[row]);
      attested = count(runs_[row], run) >= times;
    }
    if (!attested) return true;
  }
  return false;
}

}  // namespace plait::confusion
