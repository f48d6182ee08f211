#pragma once

#include "follow/patch.hpp"

namespace lktrack::follow {

/// How far an alignment may stray from its start, as standard deviations.
struct Freedom {
  float shift = 0;    ///< In samples.
  float shape = 0;    ///< Of each element of the relative affine map.
  float settled = 0;  ///< A step of fewer samples ends the alignment.
};

/// How a template compares with a frame, after correcting for gain and offset. These are weighted means of
/// squares, in gray levels².
struct Comparison {
  float residual = 0;
  float middle_residual = 0;  ///< Within about two samples of the point.
  float contrast = 0;         ///< The sum of both variances, which is the residual of unrelated patches.
  float colour_shift = 0;     ///< What the offset took out, with brightness counted less than hue.
  float coverage = 0;         ///< The share of the template's weight that lies in the picture.
};

struct Alignment {
  Vec2 at;
  Mat2 step;
  Comparison comparison;
};

/// Fits image(at + step · u) to the template by efficient second-order minimisation (Benhimane and Malis),
/// with robust weights. The start is also a prior, which decides whatever the texture leaves open. With no
/// iterations, it only compares.
Alignment align(const Patch& reference, const Pyramid& image, const Vec2& at, const Mat2& step,
                const Freedom& freedom, int iterations);

}  // namespace lktrack::follow
