#include "follow/align.hpp"

#include <algorithm>

#include "follow/lanes.hpp"

namespace lktrack::follow {
namespace {

constexpr int first_inner = patch_side, end_inner = patch_area - patch_side;
constexpr float max_gain = 1.6F;
constexpr float noise_variance = 2;  ///< The least that rounding and compression leave, in gray levels².
constexpr float max_noise_contrast = 40;
/// How much of a change in mean brightness, and in mean hue, counts against a match.
constexpr float brightness_share = 0.05F, hue_share = 0.3F;
/// Interpolation and compression make neighbouring residuals alike, so this many count as one.
constexpr float samples_per_measurement = 4;

/// A frame's patch, brought to the template's brightness and contrast.
struct Levelled {
  Patch patch;
  PatchPlane errors;  ///< The squared differences from the template.
  float weight = 0;
  float residual = 0;
  float contrast = 0;
  float colour_shift = 0;
};

/// Levels `seen.patch` under these weights. Its own weights become their product with its mask.
void level(const Patch& reference, const PatchPlane& weights, Levelled& seen) {
  PatchPlane& w = seen.patch.weights;
  Lanes weight{};
  for (int i = first_inner; i < end_inner; i += lane_count) {
    store(&w[i], load(&w[i]) * load(&weights[i]));
    weight += load(&w[i]);
  }
  seen.weight = total(weight);
  const float share = 1 / std::max(seen.weight, 1e-6F);

  std::array<float, channel_count> own_mean{}, seen_mean{};
  float own_variance = 0, seen_variance = 0;
  for (int c = 0; c < channel_count; ++c) {
    Lanes a{}, b{}, aa{}, bb{};
    for (int i = first_inner; i < end_inner; i += lane_count) {
      const Lanes own = load(&reference.channels[c][i]), other = load(&seen.patch.channels[c][i]);
      const Lanes weighted_own = load(&w[i]) * own, weighted_other = load(&w[i]) * other;
      a += weighted_own, b += weighted_other, aa += weighted_own * own, bb += weighted_other * other;
    }
    own_mean[c] = total(a) * share, seen_mean[c] = total(b) * share;
    own_variance += std::max(total(aa) * share - square(own_mean[c]), 0.0F);
    seen_variance += std::max(total(bb) * share - square(seen_mean[c]), 0.0F);
  }
  const float gain = std::clamp(std::sqrt((own_variance + noise_variance) / (seen_variance + noise_variance)),
                                1 / max_gain, max_gain);
  seen.contrast = own_variance + square(gain) * seen_variance;
  seen.colour_shift = brightness_share * square(own_mean[0] - seen_mean[0]) +
                      hue_share * (square(own_mean[1] - seen_mean[1]) + square(own_mean[2] - seen_mean[2]));

  Lanes residual{};
  for (int i = 0; i < patch_area; i += lane_count) {
    Lanes error{};
    for (int c = 0; c < channel_count; ++c) {
      const Lanes value = (load(&seen.patch.channels[c][i]) - seen_mean[c]) * gain + own_mean[c];
      const Lanes difference = value - load(&reference.channels[c][i]);
      store(&seen.patch.channels[c][i], value);
      error += difference * difference;
    }
    store(&seen.errors[i], error);
    if (i >= first_inner && i < end_inner) residual += load(&w[i]) * error;
  }
  seen.residual = total(residual) * share;
}

/// The unknowns are (x, ∂x/∂u, ∂x/∂v, y, ∂y/∂u, ∂y/∂v), in samples.
struct NormalEquations {
  cv::Matx66f hessian;
  cv::Vec6f gradient;
};

/// Also writes the robust weights that it used.
NormalEquations linearise(const Patch& reference, const PatchPlane& inside, const Levelled& seen,
                          PatchPlane& weights) {
  // The sum of both patches, whose central difference is four times their mean gradient.
  std::array<std::array<float, patch_area>, channel_count> sum;
  for (int c = 0; c < channel_count; ++c)
    for (int i = 0; i < patch_area; i += lane_count)
      store(&sum[c][i], load(&reference.channels[c][i]) + load(&seen.patch.channels[c][i]));

  const float outlier = 4.0F * (seen.residual + noise_variance);
  std::array<std::array<Lanes, 6>, 3> moments{};  // Of gx², gx·gy and gy², times 1, u, v, u², uv and v².
  std::array<std::array<Lanes, 3>, 2> pulls{};    // Of gx·e and gy·e, times 1, u and v.
  std::array<std::array<Lanes, 3>, 2> slopes{};   // Of the brightness's gx and gy, times 1, u and v.
  Lanes weight{}, offset{};
  for (int i = first_inner; i < end_inner; i += lane_count) {
    const Lanes trust = outlier / (outlier + load(&seen.errors[i]));
    store(&weights[i], load(&reference.weights[i]) * trust * trust);
    const Lanes w = load(&weights[i]) * load(&inside[i]);
    std::array<Lanes, 3> tensor{};
    std::array<Lanes, 2> pull{}, slope{};
    for (int c = 0; c < channel_count; ++c) {
      const Lanes gx = load(&sum[c][i + 1]) - load(&sum[c][i - 1]);
      const Lanes gy = load(&sum[c][i + patch_side]) - load(&sum[c][i - patch_side]);
      const Lanes error = load(&reference.channels[c][i]) - load(&seen.patch.channels[c][i]);
      tensor[0] += gx * gx, tensor[1] += gx * gy, tensor[2] += gy * gy;
      pull[0] += gx * error, pull[1] += gy * error;
      if (c == 0) slope = {w * gx, w * gy}, weight += w, offset += w * error;
    }
    const int row = i / patch_side;
    const Lanes u = lane_index + (static_cast<float>(i % patch_side) - patch_middle);
    const float v = static_cast<float>(row) - patch_middle;
    for (int k = 0; k < 3; ++k) {
      const Lanes t = w * tensor[k], tu = t * u, tv = t * v;
      auto& m = moments[k];
      m[0] += t, m[1] += tu, m[2] += tv, m[3] += tu * u, m[4] += tu * v, m[5] += tv * v;
    }
    for (int k = 0; k < 2; ++k) {
      const Lanes p = w * pull[k];
      pulls[k][0] += p, pulls[k][1] += p * u, pulls[k][2] += p * v;
      slopes[k][0] += slope[k], slopes[k][1] += slope[k] * u, slopes[k][2] += slope[k] * v;
    }
  }

  const float precision = 1 / (samples_per_measurement * (seen.residual + noise_variance));
  constexpr int product[3][3] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};
  // A step along a ramp looks like an offset in brightness, so the offset is eliminated (Schur complement).
  cv::Vec6f coupling;
  for (int a = 0; a < 6; ++a) coupling[a] = total(slopes[a / 3][a % 3]);
  const float share = 1 / (total(weight) + 1e-6F);
  NormalEquations equations;
  for (int a = 0; a < 6; ++a) {
    equations.gradient[a] =
        (total(pulls[a / 3][a % 3]) - share * coupling[a] * total(offset)) * precision / 4;
    for (int b = 0; b < 6; ++b) {
      const float moment = total(moments[a / 3 + b / 3][product[a % 3][b % 3]]);
      equations.hessian(a, b) = (moment - share * coupling[a] * coupling[b]) * precision / 16;
    }
  }
  return equations;
}

Comparison compare(const Patch& reference, const PatchPlane& inside, const Levelled& seen) {
  static const PatchPlane middle = gaussian_window(1.5F);
  Lanes residual{}, weight{}, middle_residual{}, middle_weight{}, whole{};
  for (int i = first_inner; i < end_inner; i += lane_count) {
    const Lanes w = load(&reference.weights[i]) * load(&inside[i]), error = load(&seen.errors[i]);
    const Lanes near = w * load(&middle[i]);
    residual += w * error, weight += w, middle_residual += near * error, middle_weight += near;
    whole += load(&reference.weights[i]);
  }
  constexpr float tiny = 1e-6F;
  return {total(residual) / (total(weight) + tiny), total(middle_residual) / (total(middle_weight) + tiny),
          seen.contrast, seen.colour_shift, total(weight) / (total(whole) + tiny)};
}

}  // namespace

Alignment align(const Patch& reference, const Pyramid& image, const Vec2& at, const Mat2& step,
                const Freedom& freedom, int iterations) {
  Alignment result{at, step, {}};
  PatchPlane weights = reference.weights, inside;
  Levelled seen;
  cv::Vec6f moved;
  for (int iteration = 0;; ++iteration) {
    sample_patch(image, result.at, result.step, seen.patch);
    inside = seen.patch.weights;
    level(reference, weights, seen);
    if (iteration == iterations || seen.weight < 1) break;
    // Aligning noise with noise would make a point on a plain surface wander.
    if (seen.contrast < max_noise_contrast && seen.contrast < 2 * (seen.residual + noise_variance)) break;

    NormalEquations equations = linearise(reference, inside, seen, weights);
    for (int k = 0; k < 6; ++k) {
      const float prior = 1 / square(k % 3 == 0 ? freedom.shift : freedom.shape);
      equations.hessian(k, k) += prior;
      equations.gradient[k] -= prior * moved[k];
    }
    cv::Vec6f& d = equations.gradient;
    if (!cv::Cholesky(equations.hessian.val, 6 * sizeof(float), 6, d.val, sizeof(float), 1)) break;
    moved += d;
    result.at += result.step * Vec2(d[0], d[3]);
    result.step = result.step * Mat2(1 + d[1], d[2], d[4], 1 + d[5]);
    const float deformation = square(d[1]) + square(d[2]) + square(d[4]) + square(d[5]);
    if (square(d[0]) + square(d[3]) + 8 * deformation < square(freedom.settled)) break;
  }
  result.comparison = compare(reference, inside, seen);
  return result;
}

}  // namespace lktrack::follow
