#include "follow/patch.hpp"

#include "follow/lanes.hpp"

namespace lktrack::follow {
namespace {

constexpr float window_sigma = 4;
constexpr float least_likeness = 0.07F;  ///< Other colours may belong to the same surface.
constexpr float least_colour_range = 10;

}  // namespace

PatchPlane gaussian_window(float sigma) {
  PatchPlane window{};
  for (int y = 1; y < patch_side - 1; ++y)
    for (int x = 1; x < patch_side - 1; ++x)
      window[y * patch_side + x] =
          std::exp(-(square(x - patch_middle) + square(y - patch_middle)) / (2 * square(sigma)));
  return window;
}

void sample_patch(const Pyramid& image, const Vec2& at, const Mat2& step, Patch& patch) {
  image.sample(at - step * Vec2(patch_middle, patch_middle), step,
               {patch_side,
                patch_side,
                {patch.channels[0].data(), patch.channels[1].data(), patch.channels[2].data()},
                patch.weights.data()});
}

Patch make_template(const Pyramid& image, const Vec2& at, float spacing) {
  static const PatchPlane window = gaussian_window(window_sigma);
  Patch patch;
  sample_patch(image, at, Mat2::eye() * spacing, patch);

  // The squared distance of each colour from the point's, with room for the neighbours of the outer ring.
  std::array<float, patch_area + 2 * lane_count> padded{};
  float* distance = padded.data() + lane_count;
  constexpr int middle = (patch_side / 2 - 1) * (patch_side + 1);
  for (const PatchPlane& channel : patch.channels) {
    const float own = (channel[middle] + channel[middle + 1] + channel[middle + patch_side] +
                       channel[middle + patch_side + 1]) /
                      4;
    for (int i = 0; i < patch_area; i += lane_count) {
      const Lanes difference = load(&channel[i]) - own;
      store(distance + i, load(distance + i) + difference * difference);
    }
  }
  Lanes spread{}, area{};
  for (int i = 0; i < patch_area; i += lane_count) {
    spread += load(&window[i]) * load(distance + i);
    area += load(&window[i]);
  }
  const float range = 0.5F * total(spread) / total(area) + square(least_colour_range);

  // A sample takes the likeness of its best neighbour, so that an outline counts on both of its sides.
  const PatchPlane inside = patch.weights;
  patch.weights.fill(0);
  for (int i = patch_side; i < patch_area - patch_side; i += lane_count) {
    const Lanes nearest =
        smaller(smaller(load(distance + i), smaller(load(distance + i - 1), load(distance + i + 1))),
                smaller(load(distance + i - patch_side), load(distance + i + patch_side)));
    const Lanes likeness = range / (range + nearest);
    store(&patch.weights[i],
          load(&window[i]) * load(&inside[i]) * larger(likeness * likeness, Lanes{} + least_likeness));
  }
  return patch;
}

}  // namespace lktrack::follow
