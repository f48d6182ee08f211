#pragma once

// The residual of one observation by one camera, its Jacobians and its loss.
//
// A point is origin + direction/ρ. Projection ignores scale, so the solver projects ρ times the point,
// which stays finite at infinity:
//
//     p = R·(direction + ρ·(origin − pivot)) + ρ·t
//
// Each camera's (R, t) is relative to a pivot of its own, the centre it started from. The decoupled update
// then turns it about itself, however far it is from the world's origin.

#include "camera/projection.hpp"
#include "solver/bundle_problem.hpp"

namespace lktrack::solver {

template <int Rows, int Cols>
using Matd = Matrix<double, Rows, Cols>;

/// A camera while it is being solved.
struct View {
  Mat3d rotation;
  Vec3d translation;
  Vec3d pivot;
  Camera camera;
};

LKTRACK_HD SE3d cam_from_world_of(const SE3d& cam_from_pivot, const Vec3d& pivot) {
  return {cam_from_pivot.rotation, cam_from_pivot * -pivot};
}

struct Reprojection {
  Vec3d scaled_point;  ///< p. The point is in front of the camera if p's z is positive.
  Vec2d pixel;
  Matd<2, 6> d_res_d_pose;
  Matd<2, 3> d_res_d_direction;
  Vec2d d_res_d_rho;
  Matd<2, 5> d_res_d_intrinsics;  ///< By Intrinsic, up to the principal point.

  LKTRACK_HD bool is_seen() const { return is_in_front(scaled_point); }
  LKTRACK_HD Vec2d residual(const Vec2d& observed) const { return pixel - observed; }
};

/// Callers that read only some fields pay only for those: the function is always inlined.
LKTRACK_HD Reprojection reproject(const View& view, const Vec3d& origin, const Vec3d& direction, double rho) {
  const Camera& camera = view.camera;
  const Vec3d offset = view.rotation * (origin - view.pivot);
  const Vec3d turned = view.rotation * direction + rho * offset;
  Reprojection result;
  const Vec3d p = result.scaled_point = turned + rho * view.translation;
  const double inverse_z = 1 / p[2];
  const Vec2d normalised{p[0] * inverse_z, p[1] * inverse_z};
  const DistortedPoint lens = distort(camera, normalised);
  result.pixel = {camera.fx * lens.point[0] + camera.cx, camera.fy * lens.point[1] + camera.cy};

  Matd<2, 3> d_res_d_p;
  LKTRACK_UNROLL
  for (int row = 0; row < 2; ++row) {
    const double focal = row == 0 ? camera.fx : camera.fy;
    const double by_x = focal * inverse_z * lens.d_point_d_normalised(row, 0);
    const double by_y = focal * inverse_z * lens.d_point_d_normalised(row, 1);
    const Vec3d gradient{by_x, by_y, -by_x * normalised[0] - by_y * normalised[1]};
    d_res_d_p.set_block(row, 0, transpose(gradient));
    // dp = ω × turned + ρ·τ
    result.d_res_d_pose.set_block(row, 0, transpose(cross(turned, gradient)));
    result.d_res_d_pose.set_block(row, 3, transpose(rho * gradient));
    result.d_res_d_intrinsics(row, focal_length) = lens.point[row] * focal / camera.fx;
    result.d_res_d_intrinsics(row, radial_k1) = focal * lens.d_point_d_k1[row];
    result.d_res_d_intrinsics(row, radial_k2) = focal * lens.d_point_d_k2[row];
    result.d_res_d_intrinsics(row, principal_x + row) = 1;
  }
  result.d_res_d_direction = d_res_d_p * view.rotation;
  result.d_res_d_rho = d_res_d_p * (offset + view.translation);
  return result;
}

/// The distance charged for a point that is not in front, in pixels.
inline constexpr double unseen_distance = 1e3;

/// The Cauchy loss c²·ln(1 + s/c²) of a squared distance s, or s itself if c is 0.
struct Loss {
  double scale = 0;

  LKTRACK_HD bool is_robust() const { return scale > 0; }
  LKTRACK_HD double value(double squared) const {
    return is_robust() ? scale * scale * std::log(1 + squared / (scale * scale)) : squared;
  }
  /// The derivative by s: the weight in reweighted least squares.
  LKTRACK_HD double slope(double squared) const {
    return is_robust() ? scale * scale / (scale * scale + squared) : 1;
  }
};

/// Zeroes the columns of unknowns that are fixed.
template <int Rows, int Cols>
LKTRACK_HD void keep_free_columns(Matd<Rows, Cols>& jacobian, FreeMask free) {
  if (free == bit(Cols) - 1) return;
  LKTRACK_UNROLL
  for (int col = 0; col < Cols; ++col) {
    if ((free & bit(col)) == 0) jacobian.set_block(0, col, Matd<Rows, 1>{});
  }
}

/// total += aᵀ·b
template <int Rows, int Cols>
LKTRACK_HD void add_product(Matd<Rows, Cols>& total, const Matd<2, Rows>& a, const Matd<2, Cols>& b) {
  LKTRACK_UNROLL
  for (int row = 0; row < Rows; ++row) {
    LKTRACK_UNROLL
    for (int col = 0; col < Cols; ++col) {
      total(row, col) = total(row, col) + a(0, row) * b(0, col) + a(1, row) * b(1, col);
    }
  }
}

}  // namespace lktrack::solver
