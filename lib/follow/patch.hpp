#pragma once

#include <array>

#include "follow/pyramid.hpp"

namespace lktrack::follow {

inline constexpr int patch_side = 16;
inline constexpr int patch_area = patch_side * patch_side;
/// The point lies between the four middle samples.
inline constexpr float patch_middle = (patch_side - 1) / 2.0F;

using PatchPlane = std::array<float, patch_area>;

/// A square of samples around a point.
struct Patch {
  std::array<PatchPlane, channel_count> channels;
  PatchPlane weights;
};

/// Samples at + step · u. The weights are 1 inside the picture and 0 outside it.
void sample_patch(const Pyramid& image, const Vec2& at, const Mat2& step, Patch& patch);

/// An upright patch to be matched in other frames. A sample weighs more the nearer it is to the point in
/// place and in colour, because it is then more likely to lie on the same object (Yoon and Kweon's adaptive
/// support weights). The outer ring, which serves only for gradients, weighs nothing.
Patch make_template(const Pyramid& image, const Vec2& at, float spacing);

/// A Gaussian around the point, which is 0 on the outer ring. `sigma` is in samples.
PatchPlane gaussian_window(float sigma);

}  // namespace lktrack::follow
