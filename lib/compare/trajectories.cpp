#include "compare/trajectories.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <Eigen/LU>
#include <Eigen/SVD>
#include <algorithm>
#include <map>
#include <span>

#include "core/errors.hpp"
#include "math/sim3.hpp"

namespace lktrack::compare {
namespace {

struct PosePair {
  SE3d expected, actual;
};

std::vector<FramePose> largest_segment(const io::Trajectory& path, bool by_row) {
  std::map<int, std::vector<FramePose>> segments;
  for (std::size_t row = 0; row < path.frames.size(); ++row) {
    if (!path.frames[row].solved) continue;
    FramePose& pose = segments[path.frames[row].segment].emplace_back(path.frames[row]);
    if (by_row) pose.time = static_cast<double>(row);
  }
  const auto largest =
      std::ranges::max_element(segments, {}, [](const auto& entry) { return entry.second.size(); });
  return largest == segments.end() ? std::vector<FramePose>() : largest->second;
}

/// Each pose of the shorter path takes the nearest in time of the longer, and of equally near ones that of
/// its own frame.
std::vector<PosePair> pair_poses(const std::vector<FramePose>& expected, const std::vector<FramePose>& actual,
                                 double tolerance) {
  const bool actual_is_longer = actual.size() > expected.size();
  const auto &shorter = actual_is_longer ? expected : actual, &longer = actual_is_longer ? actual : expected;
  std::vector<PosePair> pairs;
  for (const FramePose& pose : shorter) {
    const std::span near(std::ranges::lower_bound(longer, pose.time - tolerance, {}, &FramePose::time),
                         std::ranges::upper_bound(longer, pose.time + tolerance, {}, &FramePose::time));
    if (near.empty()) continue;
    const FramePose& partner = *std::ranges::min_element(near, {}, [&](const FramePose& other) {
      return std::pair(std::abs(other.time - pose.time), std::abs(other.frame - pose.frame));
    });
    pairs.push_back({partner.world_from_camera, pose.world_from_camera});
    if (actual_is_longer) std::swap(pairs.back().expected, pairs.back().actual);
  }
  return pairs;
}

struct NearestRotation {
  Quaterniond rotation;
  bool is_unique = false;
};

/// The rotation R that maximises trace(Rᵀ·m).
NearestRotation nearest_rotation(const Mat3d& m) {
  using RowMajor = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
  const Eigen::JacobiSVD<RowMajor> svd(RowMajor(m.values), Eigen::ComputeFullU | Eigen::ComputeFullV);
  RowMajor u = svd.matrixU();
  if (u.determinant() * svd.matrixV().determinant() < 0) u.col(2) *= -1;
  Mat3d rotation;
  Eigen::Map<RowMajor>(rotation.values) = u * svd.matrixV().transpose();
  return {from_matrix(rotation), svd.singularValues()[1] > 1e-8 * svd.singularValues()[0]};
}

Quaterniond align_orientations(const std::vector<PosePair>& pairs) {
  Mat3d sum;
  for (const auto& [expected, actual] : pairs)
    sum += to_matrix3(expected.rotation * conjugate(actual.rotation));
  return nearest_rotation(sum).rotation;
}

/// Umeyama's least squares on the positions. Where they lie on a line or a point, the orientations fix the
/// rotation.
Sim3d align_positions(const std::vector<PosePair>& pairs, Alignment alignment) {
  if (alignment == Alignment::none) return {};
  // Summed as offsets from the first, so that a camera that stays in place has exactly no spread.
  Vec3d expected_mean = pairs[0].expected.translation, actual_mean = pairs[0].actual.translation;
  for (const auto& [expected, actual] : pairs) {
    expected_mean +=
        (expected.translation - pairs[0].expected.translation) / static_cast<double>(pairs.size());
    actual_mean += (actual.translation - pairs[0].actual.translation) / static_cast<double>(pairs.size());
  }
  Mat3d covariance;
  double spread = 0;
  for (const auto& [expected, actual] : pairs) {
    covariance += (expected.translation - expected_mean) * transpose(actual.translation - actual_mean);
    spread += squared_norm(actual.translation - actual_mean);
  }
  const NearestRotation fit = nearest_rotation(covariance);
  Sim3d result{fit.is_unique ? fit.rotation : align_orientations(pairs), {}, 1};
  // Shrinking a path onto a point would hide that it moves where it should not.
  if (alignment == Alignment::sim3 && spread > 0 && norm(covariance) > 0) {
    result.scale = std::max(dot(to_matrix3(result.rotation), covariance) / spread, 0.0);
  }
  result.translation = expected_mean - result * actual_mean;
  return result;
}

class RootMeanSquare {
 public:
  void add(double value) {
    sum_ += value * value;
    ++count_;
  }
  double value() const { return count_ == 0 ? 0 : std::sqrt(sum_ / count_); }

 private:
  double sum_ = 0, count_ = 0;
};

PathErrors measure_errors(std::vector<PosePair> pairs, const PathComparisonOptions& options) {
  const Sim3d alignment = align_positions(pairs, options.alignment);
  for (auto& [expected, actual] : pairs)
    actual = {alignment.rotation * actual.rotation, alignment * actual.translation};
  const Quaterniond turn = align_orientations(pairs);
  PathErrors errors;
  RootMeanSquare ate, rotation, orientation, rpe, rpe_rotation;
  for (const auto& [expected, actual] : pairs) {
    const double distance = norm(expected.translation - actual.translation);
    ate.add(distance);
    errors.ate_max = std::max(errors.ate_max, distance);
    rotation.add(to_degrees(angle_between(expected.rotation, actual.rotation)));
    orientation.add(to_degrees(angle_between(expected.rotation, turn * actual.rotation)));
  }
  for (std::size_t i = options.rpe_delta; i < pairs.size(); i += options.rpe_delta) {
    const PosePair &from = pairs[i - options.rpe_delta], &to = pairs[i];
    const SE3d error = inverse(inverse(from.expected) * to.expected) * (inverse(from.actual) * to.actual);
    rpe.add(norm(error.translation));
    rpe_rotation.add(to_degrees(to_axis_angle(error.rotation).angle));
  }
  errors.scale = alignment.scale;
  errors.ate = ate.value();
  errors.rotation_deg = rotation.value();
  errors.orientation_deg = orientation.value();
  errors.rpe = rpe.value();
  errors.rpe_rotation_deg = rpe_rotation.value();
  return errors;
}

/// How many expected poses there are to a frame. Motion capture runs far faster than a camera.
double poses_per_frame(const std::vector<FramePose>& expected, const io::Trajectory& actual) {
  if (actual.frames.empty()) return 1;
  const double within = static_cast<double>(std::ranges::count_if(expected, [&](const FramePose& pose) {
    return pose.time >= actual.frames.front().time && pose.time <= actual.frames.back().time;
  }));
  return std::max(within / static_cast<double>(actual.frames.size()), 1.0);
}

}  // namespace

PathComparison compare_paths(const io::Trajectory& expected, const io::Trajectory& actual,
                             const PathComparisonOptions& options) {
  const bool by_row = !expected.has_times || !actual.has_times;
  if (by_row && expected.frames.size() != actual.frames.size()) {
    throw InputError(
        fmt::format("a path without times is paired row by row, but the files have {} and {} rows; "
                    "use TUM or CSV for both",
                    expected.frames.size(), actual.frames.size()));
  }
  const std::vector<FramePose> truth = largest_segment(expected, by_row);
  const std::vector<PosePair> pairs =
      pair_poses(truth, largest_segment(actual, by_row), by_row ? 0 : options.max_time_difference);
  PathComparison result;
  result.pairs = pairs.size();
  // Only a file that lists its lost frames shows that poses it lacks fell between frames.
  const double density = actual.lists_every_frame && !by_row ? poses_per_frame(truth, actual) : 1;
  if (!truth.empty()) result.posed = std::min(density * pairs.size() / truth.size(), 1.0);
  if (pairs.size() < 3) return result;
  PathErrors& errors = result.errors.emplace(measure_errors(pairs, options));
  for (std::size_t i = 1; i < truth.size(); ++i) {
    errors.path_length +=
        norm(truth[i].world_from_camera.translation - truth[i - 1].world_from_camera.translation);
  }
  return result;
}

}  // namespace lktrack::compare
