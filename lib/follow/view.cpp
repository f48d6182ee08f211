#include "follow/view.hpp"

#include <algorithm>

#include "follow/align.hpp"
#include "follow/search.hpp"

namespace lktrack::follow {
namespace {

constexpr float noise_contrast = 30;  ///< In gray levels². Less than this says little about a match.

float spacing_of(int scale) {
  return static_cast<float>(1 << scale);
}

/// A view that has shrunk has lost its finest detail.
int finest_scale(const Mat2& warp) {
  return scale_of(warp) < 0.65F ? 1 : 0;
}

}  // namespace

View::View(const Pyramid& image, const Pose& pose, float variance)
    : shape_(pose.shape), inverse_shape_(pose.shape.inv()), variance_(variance) {
  for (int scale = 0; scale < scale_count; ++scale)
    patches_[scale] = make_template(image, pose.at, spacing_of(scale));
}

Match View::match(const Pyramid& image, const Pose& from, Start start) const {
  Vec2 at = from.at;
  Mat2 warp = from.shape * inverse_shape_;
  const int finest = finest_scale(warp), first_aligned = static_cast<int>(start);
  std::array<Comparison, 3> seen;
  for (int k = first_aligned; k >= 0; --k) {
    const float spacing = spacing_of(finest + k);
    const Freedom freedom{k == first_aligned ? 1.5F : 0.7F, k == 0 && first_aligned > 0 ? 0.02F : 0.05F};
    const Alignment aligned = align(patches_[finest + k], image, at, warp * spacing, freedom, 6);
    at = aligned.at;
    if (const Mat2 next = aligned.step * (1 / spacing); is_plausible(next * shape_)) warp = next;
    seen[k] = aligned.comparison;
  }
  for (int k = first_aligned + 1; k < 3; ++k)
    seen[k] = align(patches_[finest + k], image, at, warp * spacing_of(finest + k), {}, 0).comparison;

  Match result{.pose = {at, warp * shape_}};
  if (seen[0].coverage < 0.25F) return result;
  // A flat patch is judged against the contrast around it.
  const std::array<float, 3> contrast = {seen[0].contrast + 0.1F * seen[1].contrast + noise_contrast,
                                         seen[1].contrast + 0.1F * seen[2].contrast + noise_contrast,
                                         seen[2].contrast + noise_contrast};
  const auto cost = [&](int k) {
    return std::min((seen[k].residual + seen[k].colour_shift) / contrast[k], 1.5F);
  };
  result.cost = 0.45F * cost(0) + 0.4F * cost(1) + (1 - 0.45F - 0.4F) * cost(2);
  result.middle_cost = (seen[0].middle_residual + seen[0].colour_shift) / contrast[0];
  result.context_cost = cost(2);
  result.texture = seen[1].contrast / (seen[1].contrast + noise_contrast);
  result.variance = variance_ + 0.02F + square(4.0F * result.cost) * std::max(1.0F, square(scale_of(warp)));
  return result;
}

std::vector<Match> View::find(const Pyramid& image, const Pose& around, float radius, int count) const {
  const Mat2 warp = around.shape * inverse_shape_;
  const int finest = finest_scale(warp);
  // The finest scale at which the search stays affordable.
  int scale = finest + 1;
  const auto samples = [&] { return static_cast<int>(radius / (spacing_of(scale) * scale_of(warp))) + 2; };
  while (samples() > 28 && scale + 1 < scale_count) ++scale;

  std::vector<Match> matches;
  for (const Vec2& at :
       search(patches_[scale], image, around.at, warp * spacing_of(scale), std::min(samples(), 48), count))
    matches.push_back(match(image, {at, around.shape}, scale > finest + 1 ? Start::far : Start::near));
  std::ranges::stable_sort(matches, {}, &Match::cost);
  return matches;
}

}  // namespace lktrack::follow
