#include "follow/companions.hpp"

#include <algorithm>

namespace lktrack::follow {
namespace {

constexpr int candidate_count = 16;
constexpr std::size_t companion_count = 20;
constexpr float near_distance = 25;     ///< In pixels. Further tracks count less.
constexpr float ridge = 40;             ///< In px².
constexpr float least_scatter = 0.05F;  ///< Of a track's step, in pixels.
constexpr float slip_rate = 0.3F;

struct Vote {
  Vec2 offset;  ///< From the point.
  Vec2 motion;  ///< Relative to the background.
  float weight;
};

float nearness(const Vec2& offset) {
  return 1 / (1 + square(offset) / square(near_distance));
}

float agreement(const Vec2& error, float tolerance) {
  return square(1 / (1 + square(error) / square(tolerance)));
}

/// The vote that most others agree with.
Vec2 commonest_motion(const std::vector<Vote>& votes) {
  Vec2 best;
  float most = 0;
  for (const Vote& vote : votes) {
    float share = 0;
    for (const Vote& other : votes)
      share += other.weight * agreement(other.motion - vote.motion, 1 + 0.2F * length(vote.motion));
    if (share > most) most = share, best = vote.motion;
  }
  return best;
}

}  // namespace

Prediction Companions::predict(const Flow& flow, const Pose& pose) const {
  std::vector<Vote> votes;
  const auto add = [&](const TrackStep& step, float weight) {
    votes.push_back({step.from - pose.at, step.to - flow.carry(step.from), weight});
  };
  for (const Companion& companion : companions_)
    if (const TrackStep* step = flow.find(companion.id)) add(*step, companion.weight);
  if (votes.empty())
    for (const TrackStep* step : flow.nearest(pose.at, candidate_count))
      add(*step, (companions_.empty() ? 1 : 0.01F) * square(nearness(step->from - pose.at)));

  Prediction prediction{flow.carry(pose)};
  if (votes.empty()) return prediction;

  // motion = shift + gradient · offset, by reweighted least squares. The ridge keeps the gradient small where
  // the tracks are few or close together.
  Vec2 shift = commonest_motion(votes);
  Mat2 gradient;
  float explained = 0;  // The part of the votes' mean square that the fit accounts for.
  for (const float narrowing : {3.0F, 1.5F, 1.0F}) {
    const float tolerance = narrowing * (0.7F + 0.1F * length(shift));
    cv::Matx33f normal;
    cv::Matx32f right;
    float errors = 0, motions = 0;
    for (const Vote& vote : votes) {
      const Vec2 error = vote.motion - shift - gradient * vote.offset;
      const float weight = vote.weight * agreement(error, tolerance);
      const cv::Vec3f row(1, vote.offset[0], vote.offset[1]);
      normal += weight * row * row.t();
      right += weight * row * vote.motion.t();
      errors += weight * square(error), motions += weight * square(vote.motion);
    }
    const float weight = normal(0, 0);
    if (weight < 1e-9F) break;
    normal(1, 1) += weight * ridge, normal(2, 2) += weight * ridge;
    normal *= 1 / weight, right *= 1 / weight;
    if (!cv::Cholesky(normal.val, 3 * sizeof(float), 3, right.val, 2 * sizeof(float), 2)) break;
    shift = {right(0, 0), right(0, 1)};
    gradient = {right(1, 0), right(2, 0), right(1, 1), right(2, 1)};
    prediction.support = weight / (weight + 0.1F);
    explained = std::max(motions - errors, 0.0F) / weight;
    prediction.spread = std::sqrt(errors / weight);
  }
  // A motion within the tracks' own scatter is no reason to leave the background.
  const float scatter = square(std::min(prediction.spread, 0.5F)) + square(least_scatter);
  const float signal = std::min(square(shift), explained);
  if (signal > scatter) prediction.pose.at += (1 - scatter / signal) * shift;
  prediction.pose.shape += gradient * pose.shape;
  if (!is_plausible(prediction.pose.shape)) prediction.pose.shape = pose.shape;
  return prediction;
}

void Companions::update(const Flow& flow, const Pose& before, const Pose& after) {
  const Mat2 deformation = after.shape * before.shape.inv();
  const float speed = length(after.at - flow.carry(before.at));
  std::vector<Companion> next;
  const auto add = [&](const TrackStep& step, const Companion* known) {
    const Vec2 offset = step.from - before.at;
    Vec2 slip = step.to - after.at - deformation * offset;
    if (known != nullptr) slip = known->slip + slip_rate * (slip - known->slip);
    // A body bends more over a greater distance, and when it moves faster.
    const float weight = nearness(offset) * agreement(slip, 0.4F + 0.01F * length(offset) + 0.15F * speed);
    next.push_back({step.id, slip, known != nullptr ? weight : weight / 4});
  };
  for (const Companion& companion : companions_)
    if (const TrackStep* step = flow.find(companion.id)) add(*step, &companion);
  for (const TrackStep* step : flow.nearest(before.at, candidate_count))
    if (std::ranges::find(companions_, step->id, &Companion::id) == companions_.end()) add(*step, nullptr);
  std::ranges::stable_sort(next, std::greater{}, &Companion::weight);
  next.resize(std::min(next.size(), companion_count));
  companions_ = std::move(next);
}

}  // namespace lktrack::follow
