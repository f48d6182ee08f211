#include "planar/alignment.hpp"

#include <opencv2/core.hpp>

#include "planar/fit.hpp"

namespace lktrack::planar {
namespace {

double corner_deviation(const Fit& fit, const Quad& corners, const Homography& pose, const Lens& lens) {
  double variance = 0;
  for (const Point& corner : corners) {
    const cv::Matx22d d_pixel = lens.d_pixel_d_ideal(transfer(pose, corner)) * jacobian(pose, corner);
    variance += cv::trace(d_pixel * fit.covariance_at(corner) * d_pixel.t()) / 4;
  }
  return variance > 0 ? std::sqrt(variance) : std::numeric_limits<double>::infinity();
}

double strength_of(const Alignment& found, Parts parts, const Options& options) {
  // Any four lines fit a homography, so an outline counts by how complete it is.
  if (parts == Parts::frame) return found.outline.share() / options.outline_share;
  const double visible = found.inner.visible + found.outline.visible;
  const double needed =
      std::min(options.min_evidence + options.chance_share * visible, options.ample_share * visible);
  return (found.inner.agreeing + found.outline.agreeing) / std::max(needed, options.min_evidence / 2);
}

}  // namespace

Aligner::Aligner(const Target& target, const Lens& lens, const Options& options)
    : target_(target), lens_(lens), options_(options) {
  for (const std::vector<Patch>& patches : target.levels) trust_.emplace_back(patches.size(), 0.7F);
}

Alignment Aligner::align_level(const View& view, const Homography& start, int level, Parts parts,
                               std::vector<float>& agreement) const {
  const std::vector<Patch>& patches = target_.levels[level];
  const Warp warp{view, lens_, start};
  std::vector<Measurement> measurements;
  agreement.assign(patches.size(), -1);
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const Patch& patch = patches[i];
    if (parts == Parts::frame && patch.role == Role::inner) continue;
    const std::optional<Match> match = match_patch(patch, warp);
    if (!match) continue;
    const double excess =
        (std::abs(match->correlation) - options_.min_correlation) / (1 - options_.min_correlation);
    agreement[i] = static_cast<float>(std::clamp(2 * excess, 0.0, 1.0) * (match->correlation < 0 ? 0.8 : 1));
    if (excess <= 0) continue;
    const double belief =
        (0.05 + trust_[level][i]) * (patch.role == Role::margin ? options_.margin_weight : 1);
    measurements.push_back({&patch, match->shift, excess * patch.strength * belief});
  }

  const Fit fit = fit_update(measurements, options_);
  for (std::size_t i = 0; i < measurements.size(); ++i)
    agreement[measurements[i].patch - patches.data()] *= static_cast<float>(fit.agreement[i]);
  Alignment found;
  found.pose = start * fit.update;
  found.pose *= 1 / std::abs(found.pose(2, 2));
  if (!target_.is_possible(found.pose)) return found;
  for (std::size_t i = 0; i < patches.size(); ++i) {
    if (agreement[i] < 0) continue;
    const Patch& patch = patches[i];
    Support& support = patch.role == Role::inner    ? found.inner
                       : patch.role == Role::margin ? found.margin
                                                    : found.outline;
    const double worth = cv::trace(patch.directions) * patch.strength * patch.area;
    support.visible += worth;
    support.agreeing += worth * agreement[i];
  }
  found.evidence =
      found.inner.agreeing + found.outline.agreeing + options_.margin_weight * found.margin.agreeing;
  found.strength = strength_of(found, parts, options_);
  found.deviation = corner_deviation(fit, target_.corners, found.pose, lens_);
  return found;
}

Alignment Aligner::align(const View& view, const Homography& start, int top, Parts parts) const {
  Alignment best;
  best.pose = start;
  if (!target_.is_possible(start)) return best;
  PatchValues agreement(target_.levels.size());
  Homography pose = start;
  for (int level = std::min(top, top_level()); level >= 0; --level) {
    Alignment found;
    for (int pass = 0; pass < 3; ++pass) {
      found = align_level(view, pose, level, parts, agreement[level]);
      // A level that sees little must not spoil what a coarser one has found.
      if (found.strength < (best.strength >= 1 ? 1 : 0.4)) break;
      const double moved = rms_distance(transfer(pose.inv() * found.pose, target_.corners), target_.corners);
      pose = found.pose;
      if (moved < std::ldexp(target_.spacing, level) * (level == 0 ? 0.5 : 1)) break;
    }
    // In blur the finest level may hold by a few patches, while a coarser one has the whole plane.
    const bool is_better = found.strength >= 1 && found.deviation < 1.5 * best.deviation;
    if (is_better || (best.strength < 1 && found.strength > best.strength)) best = found;
  }
  best.agreement = std::move(agreement);
  return best;
}

void Aligner::learn(const Alignment& alignment) {
  const auto rate = static_cast<float>(options_.trust_rate);
  for (std::size_t level = 0; level < alignment.agreement.size(); ++level)
    for (std::size_t i = 0; i < alignment.agreement[level].size(); ++i)
      if (const float agreement = alignment.agreement[level][i]; agreement >= 0)
        trust_[level][i] += rate * (agreement - trust_[level][i]);
}

}  // namespace lktrack::planar
