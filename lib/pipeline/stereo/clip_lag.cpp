#include "pipeline/stereo/clip_lag.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lktrack::pipeline {

ClipLag::Thumbnail ClipLag::thumbnail_of(const GrayImage& image) {
  constexpr int samples = 6;  // Along each side of a cell.
  Thumbnail cells{};
  for (int y = 0; y < rows * samples; ++y) {
    const std::uint8_t* line = image.row(y * image.height / (rows * samples));
    for (int x = 0; x < columns * samples; ++x) {
      const int column = x * image.width / (columns * samples);
      cells[y / samples * columns + x / samples] += static_cast<float>(line[column]);
    }
  }
  for (float& cell : cells) cell /= samples * samples;
  return cells;
}

void ClipLag::add(const Frame& frame) {
  constexpr std::size_t most_frames = 1200;
  if (changes_[0].size() == most_frames) return;
  numbers_.push_back(frame.index);
  for (const int side : {0, 1}) {
    const Thumbnail now = thumbnail_of(side == 0 ? frame.image : frame.right);
    Thumbnail& change = changes_[side].emplace_back();
    std::ranges::transform(now, last_[side], change.begin(), std::minus());
    // One gray level in each cell is noise.
    const float length =
        std::sqrt(std::inner_product(change.begin(), change.end(), change.begin(), 1.0F * columns * rows));
    for (float& cell : change) cell /= length;
    last_[side] = now;
  }
}

double ClipLag::likeness(int lead, const std::vector<int>& places) const {
  double sum = 0;
  for (const int right : places) {
    // The first change is from nothing.
    if (std::min(right, right + lead) < 1 || right + lead >= std::ssize(numbers_)) continue;
    const Thumbnail& left = changes_[0][right + lead];
    sum += std::inner_product(left.begin(), left.end(), changes_[1][right].begin(), 0.0F);
  }
  return sum / static_cast<double>(places.size());
}

std::optional<int> ClipLag::lead(const std::vector<std::int64_t>& witnesses) const {
  constexpr int reach = 150;
  constexpr double least_likeness = 0.05;
  std::vector<int> places;
  for (int place = 0; place < std::ssize(numbers_); ++place) {
    if (std::ranges::binary_search(witnesses, numbers_[place])) places.push_back(place);
  }
  if (places.empty()) return {};
  int best = 0;
  double most = std::max(2 * likeness(0, places), least_likeness);
  for (int lead = -reach; lead <= reach; ++lead) {
    if (const double value = likeness(lead, places); value > most) most = value, best = lead;
  }
  return best != 0 ? std::optional(best) : std::nullopt;
}

}  // namespace lktrack::pipeline
