// Whether a result holds only what its hypotheses bear out.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "confusion/words.h"

namespace plait::confusion {

// For one thread at a time, since it counts a hypothesis's runs of words only when they are first needed.
class Evidence {
 public:
  // `ends_clause` is by word, and no word may be past its end. `reach` is a distance in words.
  Evidence(std::vector<Words> hypotheses, std::vector<bool> ends_clause, std::size_t reach);

  bool bears_out(const Words& result);
  std::size_t vocabulary() const { return ends_clause_.size(); }

 private:
  using Run = std::array<Word, 3>;  // one to three words, padded
  using Runs = std::vector<Run>;    // sorted, with repeats

  static Runs runs_of(const Words& words);
  // Each one's words. The last is there again, past the vocabulary: ending a clause needs evidence too.
  std::vector<Words> clauses(const Words& words) const;
  // Whether every two of its words within reach of each other are in some one hypothesis.
  bool belong_together(Words clause) const;
  // Whether a word or two, or a repeated three, come more often than in any one hypothesis.
  bool has_surplus(const Words& result);

  const std::vector<Words> hypotheses_;
  const std::vector<bool> ends_clause_;
  const std::size_t reach_, blocks_;
  std::vector<std::uint64_t> holders_;  // by word of a clause: `blocks_` numbers, with a bit a hypothesis
  std::vector<Runs> runs_;              // by hypothesis
};

}  // namespace plait::confusion
