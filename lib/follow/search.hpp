#pragma once

#include <vector>

#include "follow/patch.hpp"

namespace lktrack::follow {

/// Slides the middle of a template over the frame, up to `radius` samples from `around` along both axes of
/// `step`. Returns the places of the `count` best local minima of the squared difference, the best first.
std::vector<Vec2> search(const Patch& reference, const Pyramid& image, const Vec2& around, const Mat2& step,
                         int radius, int count);

}  // namespace lktrack::follow
