// Word classes by the exchange algorithm (Kneser and Ney 1993): each word in turn moves to the class
// that most raises the likelihood of a class bigram model.
#pragma once

#include <span>
#include <vector>

namespace plait {

// `given` holds, by word number, a class that the word must keep, or -1. Returns each word's class.
std::vector<int> cluster_words(std::span<const int> text, std::span<const int> given, int classes,
                               int passes);

}  // namespace plait
