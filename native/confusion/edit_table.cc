#include "confusion/edit_table.h"

#include <algorithm>
#include <cmath>

namespace plait::confusion {
namespace {

constexpr int kUnreachable = 1 << 29;  // two of these still add up within an int

}  // namespace

EditTable::EditTable(const Words& words, const Target& target, const TerSettings& settings)
    : words_(words),
      target_(target),
      settings_(settings),
      prices_(target.size()),
      one_(target.size() + 1),
      other_(one_),
      reversed_from_(static_cast<int>(words.size())) {
  const int length = reversed_from_, columns = target.size() + 1;
  const double slope = length ? static_cast<double>(target.size()) / length : 1;
  // Neighbouring bands must overlap, however steep the diagonal is.
  const int reach =
      slope / 2 > settings.band ? static_cast<int>(std::ceil(slope / 2 + settings.band)) : settings.band;
  std::size_t cells = 0;
  for (int row = 0; row <= length; ++row) {
    const int diagonal = static_cast<int>(row * slope);
    const int end = row == 0 || row == length ? columns : std::min(columns, diagonal + reach);
    bands_.push_back({std::max(0, diagonal - reach), end, cells});
    cells += bands_.back().width();
  }
  forward_.resize(cells);
  backward_.resize(cells);
  for (int slot = 0; slot < target.size(); ++slot)
    forward_[slot + 1] = forward_[slot] + target.skip_costs[slot];
  const Band last = bands_.back();
  for (int k = last.width() - 2; k >= 0; --k)
    backward_[last.offset + k] = backward_[last.offset + k + 1] + target.skip_costs[last.begin + k];
  update(0, length);
}

void EditTable::price(Word word, int begin, int end) {
  if (begin >= end) return;
  std::fill(prices_.begin() + begin, prices_.begin() + end, settings_.substitution);
  const auto& places = target_.places_of(word);
  for (auto at = std::ranges::lower_bound(places, begin); at != places.end() && *at < end; ++at)
    prices_[*at] = 0;
}

// Computes row `row` from the one above it.
void EditTable::step_forward(int row, Word word, const int* above, int* out) {
  const Band band = bands_[row], upper = bands_[row - 1];
  const int insertion = settings_.insertion;
  std::fill_n(out, band.width(), kUnreachable);
  const int first = std::max(band.begin, upper.begin + 1), last = std::min(band.end, upper.end + 1);
  price(word, first - 1, last - 1);
  const int* prices = prices_.data();
  for (int j = first; j < last; ++j) out[j - band.begin] = above[j - 1 - upper.begin] + prices[j - 1];
  for (int j = std::max(band.begin, upper.begin), end = std::min(band.end, upper.end); j < end; ++j)
    out[j - band.begin] = std::min(out[j - band.begin], above[j - upper.begin] + insertion);
  const int* skips = target_.skip_costs.data() + band.begin;
  for (int k = 1, left = out[0]; k < band.width(); ++k) out[k] = left = std::min(out[k], left + skips[k - 1]);
}

// Computes row `row` from the one below it.
void EditTable::step_backward(int row, Word word, const int* below, int* out) {
  const Band band = bands_[row], lower = bands_[row + 1];
  const int insertion = settings_.insertion;
  std::fill_n(out, band.width(), kUnreachable);
  const int first = std::max(band.begin, lower.begin - 1), last = std::min(band.end, lower.end - 1);
  price(word, first, last);
  const int* prices = prices_.data();
  for (int j = first; j < last; ++j) out[j - band.begin] = below[j + 1 - lower.begin] + prices[j];
  for (int j = std::max(band.begin, lower.begin), end = std::min(band.end, lower.end); j < end; ++j)
    out[j - band.begin] = std::min(out[j - band.begin], below[j - lower.begin] + insertion);
  const int* skips = target_.skip_costs.data() + band.begin;
  for (int k = band.width() - 2, right = out[k + 1]; k >= 0; --k)
    out[k] = right = std::min(out[k], right + skips[k]);
}

void EditTable::update(int from, int to) {
  for (int row = from + 1; row < std::ssize(bands_); ++row)
    step_forward(row, words_[row - 1], &forward_[bands_[row - 1].offset], &forward_[bands_[row].offset]);
  reversed_from_ = std::max(reversed_from_, to);
}

int EditTable::cost_with(int from, std::span<const Word> stretch) {
  while (reversed_from_ > from + std::ssize(stretch)) {
    const int row = --reversed_from_;
    step_backward(row, words_[row], &backward_[bands_[row + 1].offset], &backward_[bands_[row].offset]);
  }
  int row = from;
  const int* above = &forward_[bands_[row].offset];
  for (const Word word : stretch) {
    step_forward(++row, word, above, one_.data());
    one_.swap(other_);
    above = other_.data();
  }
  const int* rest = &backward_[bands_[row].offset];
  int best = kUnreachable;
  for (int k = 0; k < bands_[row].width(); ++k) best = std::min(best, above[k] + rest[k]);
  return best;
}

int EditTable::forward_at(int row, int slots) const {
  const Band band = bands_[row];
  return slots >= band.begin && slots < band.end ? forward_[band.offset + slots - band.begin] : kUnreachable;
}

// Among equal costs a match or substitution comes first, then an insertion. Shifts depend on this order.
std::vector<Link> EditTable::trace() const {
  std::vector<Link> links;
  for (int row = static_cast<int>(words_.size()), slots = target_.size(); row || slots;) {
    const int here = forward_at(row, slots);
    const auto placed = [&] {
      return target_.matches(words_[row - 1], slots - 1) ? 0 : settings_.substitution;
    };
    if (row && slots && here == forward_at(row - 1, slots - 1) + placed())
      links.push_back({--row, --slots});
    else if (row && (!slots || here == forward_at(row - 1, slots) + settings_.insertion))
      links.push_back({--row, kNone});
    else
      links.push_back({kNone, --slots});
  }
  std::ranges::reverse(links);
  return links;
}

}  // namespace plait::confusion
