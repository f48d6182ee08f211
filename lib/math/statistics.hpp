#pragma once

#include <algorithm>
#include <vector>

namespace lktrack {
inline namespace math {

/// The value that a `share` of the others lie under, or `otherwise` if there are none.
inline double quantile(std::vector<double> values, double share, double otherwise = 0) {
  if (values.empty()) return otherwise;
  const auto chosen =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1) + 0.25);
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

inline double median(std::vector<double> values, double otherwise = 0) {
  return quantile(std::move(values), 0.5, otherwise);
}

/// At most `count` of the items, evenly spread and in order, the first and the last among them.
template <class T>
std::vector<T> evenly_sampled(std::vector<T> items, std::size_t count) {
  if (items.size() <= count) return items;
  for (std::size_t i = 1; i < count; ++i) items[i] = items[i * (items.size() - 1) / (count - 1)];
  items.resize(count);
  return items;
}

}  // namespace math
}  // namespace lktrack
