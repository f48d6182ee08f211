#include "follow/motion_model.hpp"

#include <algorithm>

namespace lktrack::follow {
namespace {

constexpr float recent_rate = 0.25F;
constexpr float lasting_rate = 0.03F;  ///< Slow enough for a planted foot to remember its swing.
constexpr float largest_lasting_error = 2;
constexpr float first_step_share = 0.3F;  ///< Coasting has no velocity yet, so its first error says little.
constexpr int ballistic_frames = 10;      ///< After so many unseen steps, the point is taken to slow down.
constexpr float damping = 0.9F;
/// Companions with less support are ignored, because they may lie on an occluder. With more, they are
/// trusted.
constexpr float least_support = 0.1F, full_support = 0.3F;
constexpr float least_drift = 0.2F;
constexpr float blind_drift = 5;  ///< Where the tracker has lost nearly everything, as in a jolt.
constexpr std::size_t fewest_tracks = 6;

}  // namespace

Expectation MotionModel::predict(const Flow& flow, const Pose& pose) const {
  Expectation next;
  next.carried = companions_.predict(flow, pose);
  next.coasted = flow.carry(pose.at) + velocity_ + acceleration_;
  next.pose = next.carried.pose;
  // Companions also see the jolts of the next frame, so coasting has to be clearly better.
  if (carry_error_ > 1 && coast_error_ < carry_error_ / 2) {
    next.pose.at = next.coasted;
  } else if (observed_ > 0) {
    const float trust =
        std::clamp((next.carried.support - least_support) / (full_support - least_support), 0.0F, 1.0F);
    next.pose.at += (1 - trust) * (next.coasted - next.pose.at);
    next.is_carried = trust == 1;
  }
  next.error = std::min(carry_error_, coast_error_);
  next.drift = least_drift + (next.error + next.carried.spread) / 2 +
               (flow.steps.size() < fewest_tracks ? blind_drift : 0);
  return next;
}

void MotionModel::observe(const Flow& flow, const Pose& before, const Expectation& expected,
                          const Vec2& seen) {
  const auto learn = [&](float& mean, float value, float rate) {
    mean += std::max(rate, 1.0F / (1 + observed_)) * (value - mean);
  };
  const float carry_error = length(seen - expected.carried.pose.at),
              coast_error = length(seen - expected.coasted);
  learn(carry_error_, carry_error, recent_rate);
  learn(coast_error_, (observed_ == 0 ? first_step_share : 1) * coast_error, recent_rate);
  learn(lasting_error_, std::min({carry_error, coast_error, largest_lasting_error}), lasting_rate);
  const Vec2 velocity = seen - flow.carry(before.at);
  // A second difference is noisy, so it is both smoothed and shrunk.
  if (observed_ > 0) acceleration_ += 0.5F * (0.7F * (velocity - velocity_) - acceleration_);
  velocity_ = velocity;
  ++observed_, coasted_ = 0;
  companions_.update(flow, before, {seen, expected.pose.shape});
}

void MotionModel::coast(const Flow& flow, const Pose& before, const Expectation& expected) {
  velocity_ = (velocity_ + acceleration_) * (coasted_++ < ballistic_frames ? 1 : damping);
  acceleration_ *= damping;
  if (expected.is_carried) velocity_ = expected.pose.at - flow.carry(before.at), acceleration_ = {};
  companions_.update(flow, before, expected.pose);
}

}  // namespace lktrack::follow
