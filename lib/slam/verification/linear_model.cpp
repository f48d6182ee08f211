#include "slam/verification/linear_model.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <algorithm>

#include "camera/rays.hpp"
#include "math/statistics.hpp"
#include "slam/calibration/intrinsics_prior.hpp"
#include "slam/stereo/stereo_mapping.hpp"
#include "solver/rig_reprojection.hpp"

namespace lktrack::slam {
namespace {

/// One observation's rows, times the root of its weight.
struct LinearRows {
  int place = 0;
  Eigen::Matrix<double, 2, shared_terms> shared = Eigen::Matrix<double, 2, shared_terms>::Zero();
  Eigen::Matrix<double, 2, frame_terms> own = Eigen::Matrix<double, 2, frame_terms>::Zero();
  Eigen::Matrix<double, 2, 3> point;
  Eigen::Vector2d residual;
};

template <int Rows, int Cols>
Eigen::Matrix<double, Rows, Cols> to_eigen(const Matrix<double, Rows, Cols>& matrix) {
  return Eigen::Map<const Eigen::Matrix<double, Cols, Rows>>(matrix.values).transpose();
}

/// The terms that act on the picture. The cameras of a rig take the same change.
void add_picture_terms(const Camera& camera, const Vec2d& pixel, const KeyframeObservation& seen,
                       LinearRows& rows) {
  const Eigen::Vector2d offset(pixel[0] - camera.cx, pixel[1] - camera.cy);
  rows.own.middleCols<3>(zoom_term) << offset, Eigen::Matrix2d::Identity();
  rows.shared.col(focal_term) = offset;
  rows.shared.col(readout_term) << seen.slip_x, seen.slip_y;
  rows.shared(1, aspect_term) = offset.y();
  const double x = 2 * offset.x() / camera.width, y = 2 * offset.y() / camera.height;
  rows.shared.block<1, 3>(0, first_stretch_term) << x * x * x, x * x * x * x * x, x * y * y;
  rows.shared.block<1, 2>(1, first_stretch_term + 3) << y * y * y, x * x * y;
}

std::optional<LinearRows> linearise(const Map& map, const Landmark& point, const KeyframeObservation& seen) {
  const CameraState state = map.camera_state(seen.frame);
  RigCamera observer = seen.camera == 0 ? RigCamera{with_focal(map.camera, state.focal), {}, map.readout}
                                        : map.other_cameras[seen.camera - 1];
  Camera& camera = observer.camera;
  if (camera.model == CameraModel::pinhole) camera.model = CameraModel::opencv;
  const SE3d world_from_anchor = inverse(map.keyframes[point.anchor].cam_from_world);
  const Mat3d anchor_axes = to_matrix3(world_from_anchor.rotation);
  const solver::View view{
      to_matrix3(state.cam_from_world.rotation), {}, centre_of(state.cam_from_world), camera};
  const Vec3d origin = world_from_anchor.translation, direction = anchor_axes * point.bearing;
  const Vec2d pixel{seen.x - observer.readout * seen.slip_x, seen.y - observer.readout * seen.slip_y};

  LinearRows rows;
  const auto fill = [&](const auto& at, const Vec2d& predicted) {
    rows.residual = to_eigen(at.residual(pixel));
    rows.point << to_eigen(at.d_res_d_direction * (anchor_axes * ray_steps(map.camera, point.bearing))),
        to_eigen(at.d_res_d_rho);
    rows.own.leftCols<pose_size>() = to_eigen(at.d_res_d_pose);
    if (is_spherical(camera)) return at.is_seen();  // It has no lens to doubt.
    rows.shared.middleCols<4>(k1_term) = to_eigen(at.d_res_d_intrinsics.template block<2, 4>(0, radial_k1));
    add_picture_terms(camera, predicted, seen, rows);
    return at.is_seen();
  };
  if (seen.camera == 0 && !is_spherical(camera)) {
    const solver::Reprojection at = solver::reproject(view, origin, direction, point.inverse_depth);
    if (!fill(at, at.pixel)) return {};
  } else {
    const auto at = solver::reproject_in_rig(view, observer, origin, direction, point.inverse_depth, pixel);
    if (!fill(at, pixel + at.error)) return {};
  }

  const double weight = map.bounded_weight(point);
  const double root =
      std::sqrt(weight * solver::Loss{map.loss_scale()}.slope(weight * rows.residual.squaredNorm()));
  rows.shared *= root;
  rows.own *= root;
  rows.point *= root;
  rows.residual *= root;
  return rows;
}

/// Three columns and two rows, by the middle of the landmark's observations.
int region_of(const Camera& camera, const Landmark& point) {
  const KeyframeObservation& seen = point.observations[point.observations.size() / 2];
  return std::clamp(static_cast<int>(3 * seen.x / camera.width), 0, 2) + (2 * seen.y < camera.height ? 0 : 3);
}

Eigen::VectorXd prior_sigmas(const Context& context, const Map& map, int keyframes) {
  const auto lens = prior_sigma(context);
  const double side = std::max(map.camera.width, map.camera.height);
  const double share = context.options.verification.trial_prior_share;
  Eigen::VectorXd sigma = Eigen::VectorXd::Constant(shared_terms + keyframes * frame_terms, HUGE_VAL);
  sigma.head<first_stretch_term>() << share, lens[radial_k1], lens[radial_k2], lens[principal_x],
      lens[principal_y], lens[readout_time], share;
  sigma.segment<shared_terms - first_stretch_term>(first_stretch_term).setConstant(share * side / 4);
  for (int k = 0; k < keyframes; ++k) {
    sigma.segment<3>(shared_terms + k * frame_terms + zoom_term) << share, share * side / 8, share * side / 8;
  }
  return sigma;
}

}  // namespace

LinearModel::LinearModel(const Context& context, const Map& map, std::vector<int> keyframes)
    : map_(map),
      keyframes_(std::move(keyframes)),
      noise_inflation_(context.options.calibration.noise_inflation) {
  if (has_right_camera(context, map))
    shortest_path_ = context.options.stereo.shortest_path / map.keyframes[keyframes_[0]].typical_rho;
  prior_ = (noise_inflation_ * map.noise / prior_sigmas(context, map, keyframe_count()).array()).square();
  total_ = {Eigen::MatrixXd::Zero(prior_.size(), prior_.size()), Eigen::VectorXd::Zero(prior_.size())};
  by_region_.fill(total_);
  std::vector<int> place_of_keyframe(map.keyframes.size(), -1);
  for (int place = 0; place < keyframe_count(); ++place) place_of_keyframe[keyframes_[place]] = place;

  std::vector<int> landmarks = map.landmarks_seen_by(keyframes_);
  const std::size_t fewest = std::min<std::size_t>(3, keyframes_.size());
  std::size_t observations = 0;
  std::erase_if(landmarks, [&](int index) {
    const Landmark& point = map.landmarks[index];
    const std::size_t inside = std::ranges::count_if(
        point.observations, [&](const auto& seen) { return place_of_keyframe[seen.frame] >= 0; });
    const bool is_useful = !point.is_outlier && !point.is_reobservation() && inside >= fewest;
    observations += is_useful ? inside : 0;
    return !is_useful;
  });
  const std::size_t wanted =
      landmarks.size() * context.options.verification.trial_observations / (observations + 1);
  for (const int index : evenly_sampled(std::move(landmarks), std::max<std::size_t>(wanted, 2))) {
    add_landmark(map.landmarks[index], place_of_keyframe);
  }
  for (const Sums& part : by_region_) {
    total_.hessian += part.hessian;
    total_.gradient += part.gradient;
  }
}

/// With J the other Jacobians, E the landmark's and EᵀE = L·Lᵀ: H += JᵀJ − W·Wᵀ for W = Jᵀ·E·L⁻ᵀ.
void LinearModel::add_landmark(const Landmark& point, const std::vector<int>& place_of_keyframe) {
  std::vector<LinearRows> all;
  Eigen::Matrix3d curvature = Eigen::Matrix3d::Zero();
  Eigen::Vector3d pull = Eigen::Vector3d::Zero();
  int first = keyframe_count(), last = 0;
  for (const KeyframeObservation& seen : point.observations) {
    const int place = place_of_keyframe[seen.frame];
    const std::optional<LinearRows> rows = place < 0 ? std::nullopt : linearise(map_, point, seen);
    if (!rows) continue;
    all.emplace_back(*rows).place = place;
    curvature += rows->point.transpose() * rows->point;
    pull += rows->point.transpose() * rows->residual;
    first = std::min(first, place);
    last = std::max(last, place);
  }
  curvature(2, 2) += std::pow(map_.noise / map_.keyframes[point.anchor].typical_rho, 2);
  const Eigen::LLT<Eigen::Matrix3d> factor(curvature);
  if (all.size() < 2 || factor.info() != Eigen::Success) return;
  const Eigen::Matrix3d whitening = factor.matrixU().solve(Eigen::Matrix3d::Identity());
  pull = whitening.transpose() * pull;

  Sums& sums = by_region_[region_of(map_.camera, point)];
  Eigen::MatrixXd& hessian = sums.hessian;
  Eigen::VectorXd& gradient = sums.gradient;
  const int start = shared_terms + first * frame_terms, length = (last + 1 - first) * frame_terms;
  Eigen::Matrix<double, shared_terms, 3> shared = Eigen::Matrix<double, shared_terms, 3>::Zero();
  Eigen::MatrixX3d own = Eigen::MatrixX3d::Zero(length, 3);
  for (const LinearRows& rows : all) {
    const Eigen::Matrix<double, 2, 3> q = rows.point * whitening;
    const Eigen::Vector2d left = rows.residual - q * pull;
    const int row = shared_terms + rows.place * frame_terms;
    hessian.topLeftCorner<shared_terms, shared_terms>() += rows.shared.transpose().lazyProduct(rows.shared);
    hessian.block<frame_terms, shared_terms>(row, 0) += rows.own.transpose().lazyProduct(rows.shared);
    hessian.block<frame_terms, frame_terms>(row, row) += rows.own.transpose().lazyProduct(rows.own);
    gradient.head<shared_terms>() += rows.shared.transpose() * left;
    gradient.segment<frame_terms>(row) += rows.own.transpose() * left;
    shared += rows.shared.transpose().lazyProduct(q);
    own.middleRows<frame_terms>(row - start) += rows.own.transpose().lazyProduct(q);
    squares_ += left.squaredNorm();
  }
  hessian.topLeftCorner<shared_terms, shared_terms>() -= shared.lazyProduct(shared.transpose());
  const auto subtract = [&](int col, int from, const Eigen::RowVector3d& by) {
    const int rows = length - from;
    hessian.col(col).segment(start + from, rows) -=
        own.col(0).tail(rows) * by[0] + own.col(1).tail(rows) * by[1] + own.col(2).tail(rows) * by[2];
  };
  for (int col = 0; col < shared_terms; ++col) subtract(col, 0, shared.row(col));
  for (int col = 0; col < length; ++col) subtract(start + col, col, own.row(col));
  freedom_ += 2.0 * static_cast<double>(all.size()) - (map_.translates ? 3 : 2);
}

std::vector<int> LinearModel::free_unknowns(Terms terms) const {
  std::vector<int> free;
  for (int term = 0; term < shared_terms; ++term) {
    if ((terms.shared & bit(term)) != 0) free.push_back(term);
  }
  for (int place = 0; place < keyframe_count(); ++place) {
    const bool travels = map_.translates && !map_.keyframes[keyframes_[place]].is_pinned;
    const FreeMask own = terms.own | (place == 0 ? 0 : travels ? free_pose : free_rotation);
    for (int term = 0; term < frame_terms; ++term) {
      if ((own & bit(term)) != 0) free.push_back(shared_terms + place * frame_terms + term);
    }
  }
  return free;
}

/// A trace of damping fixes the scale, and any keyframe that nothing in the sample observes.
Eigen::MatrixXd LinearModel::damped(const Eigen::MatrixXd& hessian, const std::vector<int>& free) const {
  Eigen::MatrixXd part = hessian(free, free);
  part.diagonal().array() +=
      prior_(free).array() + 1e-9 * total_.hessian.diagonal()(free).array().abs() + 1e-6;
  return part;
}

LinearModel::Fit LinearModel::solve(const Sums& sums, Terms terms) const {
  const std::vector<int> free = free_unknowns(terms);
  Fit result{Eigen::VectorXd::Zero(prior_.size())};
  const Eigen::LLT<Eigen::MatrixXd> factor(damped(sums.hessian, free));
  if (factor.info() == Eigen::Success)
    result.step(free) = Eigen::VectorXd(factor.solve(-sums.gradient(free)));
  result.variance =
      (squares_ + result.step.dot(sums.gradient)) / (freedom_ - static_cast<double>(free.size()));
  return result;
}

LinearModel::Fit LinearModel::fit_without_region(Terms terms, int region) const {
  return solve({total_.hessian - by_region_[region].hessian, total_.gradient - by_region_[region].gradient},
               terms);
}

Eigen::VectorXd LinearModel::focal_uncertainty(Terms terms) const {
  static_assert(focal_term == 0);
  const std::vector<int> free = free_unknowns(terms | Terms{bit(focal_term)});
  const Eigen::LLT<Eigen::MatrixXd> factor(damped(total_.hessian, free));
  Eigen::VectorXd step = Eigen::VectorXd::Zero(prior_.size());
  if (factor.info() != Eigen::Success) return step;
  const Eigen::VectorXd covariance = factor.solve(Eigen::VectorXd::Unit(std::ssize(free), 0));
  step(free) = noise_inflation_ * map_.noise / std::sqrt(covariance[0]) * covariance;
  return step;
}

double LinearModel::path_length() const {
  double length = 0;
  for (int place = 1; place < keyframe_count(); ++place)
    length += norm(map_.centre(keyframes_[place]) - map_.centre(keyframes_[place - 1]));
  return std::max(length, shortest_path_);
}

PathChange LinearModel::path_change(const Eigen::VectorXd& step) const {
  const int count = keyframe_count();
  Eigen::Matrix3Xd turns(3, count), centres(3, count), moved(3, count);
  const double length = path_length();
  for (int place = 0; place < count; ++place) {
    const SE3d& pose = map_.keyframes[keyframes_[place]].cam_from_world;
    const Eigen::Matrix3d world_from_cam = to_eigen(to_matrix3(pose.rotation)).transpose();
    const int row = shared_terms + place * frame_terms;
    turns.col(place) = world_from_cam * step.segment<3>(row);
    centres.col(place) = to_eigen(centre_of(pose));
    moved.col(place) = centres.col(place) - world_from_cam * step.segment<3>(row + 3);
  }
  PathChange change{to_degrees((turns.colwise() - turns.rowwise().mean()).norm() / std::sqrt(count))};
  if (length * map_.keyframes[keyframes_[0]].typical_rho < 1e-6) return change;
  const Eigen::Matrix4d alignment = Eigen::umeyama(moved, centres, shortest_path_ == 0);
  change.share =
      ((alignment * moved.colwise().homogeneous()).topRows<3>() - centres).norm() / std::sqrt(count) / length;
  return change;
}

}  // namespace lktrack::slam
