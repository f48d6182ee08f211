#include "follow/background.hpp"

#include <algorithm>

namespace lktrack::follow {
namespace {

constexpr std::size_t min_pairs = 6;
constexpr std::size_t max_pairs = 250;  ///< More add time and no accuracy.
constexpr int max_age = 10;             ///< A track that has kept to the background so long has its full say.
constexpr float least_noise = 0.15F;    ///< In pixels.
constexpr float still_ratio = 1.5F;     ///< A motion must lessen the errors by this factor to be believed.

struct Pair {
  Vec2 from, to;
  float weight;
};

/// The weighted median of the distances that a motion leaves.
float median_error(const std::vector<Pair>& pairs, const cv::Matx33d& motion, std::size_t stride) {
  std::vector<std::pair<float, float>> errors;
  float left = 0;
  for (std::size_t i = 0; i < pairs.size(); i += stride) {
    errors.emplace_back(square(transform(motion, pairs[i].from) - pairs[i].to), pairs[i].weight);
    left += pairs[i].weight / 2;
  }
  std::ranges::sort(errors);
  for (const auto& [error, weight] : errors) {
    left -= weight;
    if (left <= 0) return std::sqrt(error);
  }
  return 0;
}

/// The best of the similarities through two pairs, by least median of squares.
cv::Matx33d rough_motion(const std::vector<Pair>& pairs) {
  constexpr std::size_t trials = 16;
  const std::size_t count = pairs.size(), stride = count / 48 + 1;
  cv::Matx33d best = cv::Matx33d::eye();
  float least = median_error(pairs, best, stride);
  for (std::size_t trial = 0; trial < trials && least > least_noise; ++trial) {
    const Pair &p = pairs[trial * count / trials], &q = pairs[(trial * 37 + count / 2) % count];
    const Vec2 from = q.from - p.from, to = q.to - p.to;
    if (square(from) < 100) continue;
    const double a = from.dot(to) / square(from), b = (from[0] * to[1] - from[1] * to[0]) / square(from);
    const cv::Matx33d motion(a, -b, p.to[0] - a * p.from[0] + b * p.from[1],  //
                             b, a, p.to[1] - b * p.from[0] - a * p.from[1], 0, 0, 1);
    if (const float error = median_error(pairs, motion, stride); error < least) least = error, best = motion;
  }
  return best;
}

/// One step of reweighted Gauss-Newton. `unit` takes pixels to about −1 … 1.
cv::Matx33d refined(const std::vector<Pair>& pairs, const cv::Matx33d& motion, const cv::Matx33d& unit,
                    float limit) {
  using Vec8 = cv::Vec<double, 8>;
  // Tracks along one line leave some of the homography open. The damping keeps that part as it was.
  auto hessian = cv::Matx<double, 8, 8>::eye() * 0.02;
  Vec8 gradient;
  for (const Pair& pair : pairs) {
    const Vec2 moved = transform(motion, pair.from), error = pair.to - moved, at = transform(unit, moved);
    const double weight = pair.weight * square(std::max(0.0F, 1 - square(error) / square(limit)));  // Tukey
    if (weight == 0) continue;
    const double x = at[0], y = at[1];
    const Vec8 dx(x, y, 1, 0, 0, 0, -x * x, -x * y), dy(0, 0, 0, x, y, 1, -x * y, -y * y);
    for (int i = 0; i < 8; ++i) {
      gradient[i] += weight * unit(0, 0) * (dx[i] * error[0] + dy[i] * error[1]);
      for (int j = 0; j <= i; ++j) hessian(i, j) += weight * (dx[i] * dx[j] + dy[i] * dy[j]);
    }
  }
  if (!cv::Cholesky(hessian.val, 8 * sizeof(double), 8, gradient.val, sizeof(double), 1)) return motion;
  const Vec8& d = gradient;
  const cv::Matx33d next =
      unit.inv() * cv::Matx33d(1 + d[0], d[1], d[2], d[3], 1 + d[4], d[5], d[6], d[7], 1) * unit * motion;
  return next * (1 / next(2, 2));
}

}  // namespace

cv::Matx33d Background::advance(const std::vector<TrackStep>& steps, int width, int height) {
  std::vector<Member> members;
  std::vector<Pair> pairs;
  auto old = members_.begin();
  for (const TrackStep& step : steps) {
    while (old != members_.end() && old->id < step.id) ++old;
    members.push_back(old != members_.end() && old->id == step.id ? *old : Member{step.id, step.from, 0});
    if (steps.size() <= max_pairs || step.id % static_cast<std::int64_t>(steps.size() / max_pairs + 1) == 0)
      pairs.push_back({members.back().carried, step.to, (1.0F + members.back().age) / (1 + max_age)});
  }
  members_.clear();
  if (pairs.size() < min_pairs) return cv::Matx33d::eye();

  const double scale = 2.0 / std::max(width, height);
  const cv::Matx33d unit(scale, 0, -scale * width / 2, 0, scale, -scale * height / 2, 0, 0, 1);
  cv::Matx33d motion = rough_motion(pairs);
  float limit = 0;
  for (int round = 0; round < 3; ++round) {
    limit = 4 * std::max(median_error(pairs, motion, 1), least_noise);
    motion = refined(pairs, motion, unit, limit);
  }
  if (!cv::checkRange(motion) || !is_plausible(Mat2(motion.get_minor<2, 2>(0, 0)))) return cv::Matx33d::eye();
  // A fit to noise would shake whatever is far from the tracks. A slow motion adds up until it shows.
  if (median_error(pairs, cv::Matx33d::eye(), 1) <
      std::min(still_ratio * median_error(pairs, motion, 1), 2 * least_noise))
    motion = cv::Matx33d::eye();

  for (std::size_t i = 0; i < steps.size(); ++i) {
    Member& member = members[i];
    member.carried = transform(motion, member.carried);
    member.age = std::min(member.age + 1, max_age);
    if (length(member.carried - steps[i].to) > std::min(limit, 1.5F)) member = {member.id, steps[i].to, 0};
  }
  members_ = std::move(members);
  return motion;
}

}  // namespace lktrack::follow
