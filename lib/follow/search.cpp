#include "follow/search.hpp"

#include <algorithm>
#include <utility>

#include "follow/lanes.hpp"

namespace lktrack::follow {
namespace {

constexpr int core_side = 8;  ///< It holds most of the template's weight, in a quarter of its samples.
constexpr int core_start = (patch_side - core_side) / 2;
/// The share of a difference in mean brightness that is put down to the light.
constexpr float forgiven_brightness = 0.8F;

int whole_lanes(int count) {
  return (count + lane_count - 1) / lane_count * lane_count;
}

}  // namespace

std::vector<Vec2> search(const Patch& reference, const Pyramid& image, const Vec2& around, const Mat2& step,
                         int radius, int count) {
  const int places = whole_lanes(2 * radius), side = places + core_side, area = side * side;
  const float half = static_cast<float>(places) / 2, reach = half + (core_side - 1) / 2.0F;
  std::vector<float> region(static_cast<std::size_t>(4) * area);
  const float* planes = region.data();
  image.sample(around - step * Vec2(reach, reach), step,
               {side, side, {&region[0], &region[area], &region[2 * area]}, &region[3 * area]});

  struct Tap {
    int offset;
    Lanes weight, brightness, red, blue;
  };
  std::vector<Tap> taps;
  float weight = 1e-6F;
  for (int y = 0; y < core_side; ++y) {
    for (int x = 0; x < core_side; ++x) {
      const int i = (core_start + y) * patch_side + core_start + x;
      taps.push_back({y * side + x, Lanes{} + reference.weights[i], Lanes{} + reference.channels[0][i],
                      Lanes{} + reference.channels[1][i], Lanes{} + reference.channels[2][i]});
      weight += reference.weights[i];
    }
  }

  std::vector<float> costs(static_cast<std::size_t>(places) * places);
  for (int y = 0; y < places; ++y) {
    for (int x = 0; x < places; x += lane_count) {
      Lanes squares{}, offset{};
      for (const Tap& tap : taps) {
        const float* seen = planes + y * side + x + tap.offset;
        const Lanes brightness = load(seen) - tap.brightness;
        const Lanes red = load(seen + area) - tap.red, blue = load(seen + 2 * area) - tap.blue;
        squares += tap.weight * (brightness * brightness + red * red + blue * blue);
        offset += tap.weight * brightness;
      }
      store(&costs[y * places + x], squares - offset * offset * (forgiven_brightness / weight));
    }
  }

  std::vector<std::pair<float, int>> minima;
  const auto place_of = [&](int i) {
    const int row = i / places;
    return around + step * Vec2(static_cast<float>(i % places) - half, static_cast<float>(row) - half);
  };
  for (int y = 1; y + 1 < places; ++y) {
    for (int i = y * places + 1; i < (y + 1) * places - 1; ++i) {
      const auto beats = [&](int by) { return costs[i] < costs[i - by] && costs[i] <= costs[i + by]; };
      if (beats(1) && beats(places) && beats(places - 1) && beats(places + 1) && image.contains(place_of(i)))
        minima.emplace_back(costs[i], i);
    }
  }
  const auto end = minima.begin() + std::min<std::ptrdiff_t>(count, std::ssize(minima));
  std::partial_sort(minima.begin(), end, minima.end());
  std::vector<Vec2> found;
  for (auto minimum = minima.begin(); minimum != end; ++minimum) found.push_back(place_of(minimum->second));
  return found;
}

}  // namespace lktrack::follow
