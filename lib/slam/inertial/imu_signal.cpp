#include "slam/inertial/imu_signal.hpp"

#include <algorithm>

#include "math/statistics.hpp"

namespace lktrack::slam::inertial {

ImuSignal::ImuSignal(std::span<const ImuSample> samples)
    : samples_(samples), integrals_(samples.size()), dropouts_before_(samples.size()) {
  std::vector<double> steps(samples.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = samples[i + 1].time - samples[i].time;
  period_ = median(steps);
  const double longest_step = std::clamp(3.5 * period_, 0.05, 0.5);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    integrals_[i + 1].rate = integrals_[i].rate + steps[i] / 2 * (samples[i].rate + samples[i + 1].rate);
    integrals_[i + 1].force = integrals_[i].force + steps[i] / 2 * (samples[i].force + samples[i + 1].force);
    dropouts_before_[i + 1] = dropouts_before_[i] + (steps[i] > longest_step ? 1 : 0);
  }
}

std::size_t ImuSignal::interval_at(double time) const {
  const auto after = std::ranges::upper_bound(samples_, time, {}, &ImuSample::time) - samples_.begin();
  return std::clamp<std::size_t>(after, 1, samples_.size() - 1) - 1;
}

bool ImuSignal::covers(double start, double end) const {
  const double margin = std::min(period_, 0.1);
  return start >= first_time() - margin && end <= last_time() + margin &&
         dropouts_before_[interval_at(end) + 1] == dropouts_before_[interval_at(start)];
}

ImuSample ImuSignal::integral_to(double time) const {
  const std::size_t i = interval_at(time);
  const ImuSample &before = samples_[i], &after = samples_[i + 1];
  const double step = after.time - before.time, elapsed = time - before.time;
  const double within = std::clamp(elapsed, 0.0, step);
  const double of_after = within * within / (2 * step) + std::max(elapsed - step, 0.0);
  return {time, integrals_[i].rate + (elapsed - of_after) * before.rate + of_after * after.rate,
          integrals_[i].force + (elapsed - of_after) * before.force + of_after * after.force};
}

ImuSample ImuSignal::mean(double start, double end) const {
  const ImuSample from = integral_to(start), to = integral_to(end);
  const double seconds = std::max(end - start, 1e-9);
  return {(start + end) / 2, (to.rate - from.rate) / seconds, (to.force - from.force) / seconds};
}

Quaterniond Stabiliser::image_from_body(double time) const {
  if (turns_.empty()) return {};
  // There is one for each frame, and the nearest is this frame's.
  auto turn = std::ranges::lower_bound(turns_, time, {}, &StabiliserTurn::time);
  if (turn == turns_.end() || (turn != turns_.begin() && time - std::prev(turn)->time < turn->time - time))
    --turn;
  return upright_from_stored_ * turn->image_from_camera * conjugate(upright_from_stored_);
}

Preintegral MountedImu::preintegrate(const Quaterniond& world_from_start, double start, double end) const {
  constexpr double longest_step = 0.004;
  const int count = static_cast<int>(std::ceil((end - start) / longest_step));
  const double step = (end - start) / std::max(count, 1);
  Preintegral sum{{}, {}, {}, world_from_start};
  for (int k = 0; k < count; ++k) {
    const ImuSample felt = signal->mean(start + shift + k * step, start + shift + (k + 1) * step);
    const Quaterniond half = from_rotation_vector(step / 2 * (body_from_log * (felt.rate - gyro_bias)));
    const Mat3d midway = to_matrix3(sum.world_from_end * half);
    const Vec3d gained = step * (midway * (body_from_log * felt.force));
    sum.velocity += gained;
    sum.moment += (count / 2.0 - k - 0.5) * step * gained;
    sum.d_velocity_d_force += step * midway;
    sum.world_from_end = unit(sum.world_from_end * half * half);
  }
  return sum;
}

Quaterniond MountedImu::turn(double start, double end) const {
  return preintegrate(stabiliser.image_from_body(start), start, end).world_from_end *
         conjugate(stabiliser.image_from_body(end));
}

}  // namespace lktrack::slam::inertial
