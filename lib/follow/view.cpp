#include "follow/view.hpp"

#include <algorithm>

#include "follow/align.hpp"
#include "follow/search.hpp"

namespace lktrack::follow {
namespace {

constexpr int used_scales = 3;
constexpr std::array<float, used_scales> scale_weights = {0.5F, 0.35F, 0.15F};
constexpr float noise_contrast = 30;  ///< In gray levels². Less than this says little about a match.
constexpr float context_share =
    0.1F;  ///< A flat patch is judged against this much of the contrast around it.
constexpr float hopeless_cost = 0.7F;  ///< Finer scales do not rescue a worse fit.
constexpr int max_iterations = 6;
constexpr int usual_search_radius = 28, max_search_radius = 48;  ///< In samples.

float spacing_of(int scale) {
  return static_cast<float>(1 << scale);
}

/// A view that has shrunk has lost its finest detail.
int finest_scale(const Mat2& warp) {
  return scale_of(warp) < 0.65F ? 1 : 0;
}

/// The finest patch is too small to say much about the shape, and only it has to converge.
Freedom freedom_of(bool is_first, bool is_finest) {
  return {is_first ? 1.5F : 0.7F, is_finest ? 0.02F : 0.05F, is_finest ? 0.05F : 0.25F};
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
  const int finest = finest_scale(warp), first_aligned = start == Start::given ? -1 : static_cast<int>(start);
  std::array<Comparison, used_scales> seen;
  for (int k = first_aligned; k >= 0; --k) {
    const float spacing = spacing_of(finest + k);
    const Alignment aligned = align(patches_[finest + k], image, at, warp * spacing,
                                    freedom_of(k == first_aligned, k == 0), max_iterations);
    at = aligned.at;
    if (const Mat2 next = aligned.step * (1 / spacing); is_plausible(next * shape_)) warp = next;
    seen[k] = aligned.comparison;
    if (k == 1 && seen[k].residual > hopeless_cost * (seen[k].contrast + noise_contrast))
      return {{at, warp * shape_}};
  }
  for (int k = first_aligned + 1; k < used_scales; ++k)
    seen[k] = align(patches_[finest + k], image, at, warp * spacing_of(finest + k), {}, 0).comparison;

  Match result{{at, warp * shape_}};
  if (seen[0].coverage < 0.25F) return result;
  const auto contrast = [&](int k) {
    return seen[k].contrast + (k + 1 < used_scales ? context_share * seen[k + 1].contrast : 0) +
           noise_contrast;
  };
  const auto cost = [&](int k) {
    return std::min((seen[k].residual + seen[k].colour_shift) / contrast(k), 1.5F);
  };
  result.cost = scale_weights[0] * cost(0) + scale_weights[1] * cost(1) + scale_weights[2] * cost(2);
  result.middle_cost = (seen[0].middle_residual + seen[0].colour_shift) / contrast(0);
  result.context_cost = cost(2);
  result.texture = seen[1].contrast / (seen[1].contrast + noise_contrast);
  result.variance = variance_ + 0.02F + square(4 * result.cost) * std::max(1.0F, square(scale_of(warp)));
  return result;
}

std::vector<Match> View::find(const Pyramid& image, const Pose& around, float radius, int count) const {
  const Mat2 warp = around.shape * inverse_shape_;
  const int finest = finest_scale(warp);
  // The finest scale at which the search stays affordable.
  int scale = finest + 1;
  const auto samples = [&] { return radius / (spacing_of(scale) * scale_of(warp)) + 2; };
  while (samples() > usual_search_radius && scale + 1 < scale_count) ++scale;

  std::vector<Match> matches;
  const auto reach = static_cast<int>(std::min<float>(samples(), max_search_radius));
  for (const Vec2& at : search(patches_[scale], image, around.at, warp * spacing_of(scale), reach, count))
    matches.push_back(match(image, {at, around.shape}, scale > finest + 1 ? Start::far : Start::near));
  std::ranges::stable_sort(matches, {}, &Match::cost);
  return matches;
}

Twin View::find_twin(const Pyramid& image, const Vec2& at, float radius) const {
  constexpr float alike = 0.05F;  // Of twins whose costs differ by less, the nearest matters.
  Twin twin{1, radius};
  // A wide search is coarse, and would miss a fine pattern.
  for (const float reach : {radius / 8, radius}) {
    for (const Match& other : find(image, {at, shape_}, reach, 4)) {
      const float distance = length(other.pose.at - at);
      if (distance < 4 || other.cost > twin.cost + alike) continue;
      twin.distance = other.cost < twin.cost - alike ? distance : std::min(distance, twin.distance);
      twin.cost = std::min(twin.cost, other.cost);
    }
  }
  return twin;
}

}  // namespace lktrack::follow
