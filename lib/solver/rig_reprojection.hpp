#pragma once

// The residual of an observation through any camera of a rig, in any direction, and its Jacobians. See
// reprojection.hpp for p, the point in the body's frame times ρ. A camera on the body sees R_c·p + ρ·t_c.

#include "camera/bearing.hpp"
#include "solver/reprojection.hpp"

namespace lktrack::solver {

/// The steps read this and a Reprojection alike.
struct RigReprojection {
  bool is_reached = false;  ///< By the lens model.
  Vec2d error;              ///< In pixels.
  Matd<2, 6> d_res_d_pose;
  Matd<2, 3> d_res_d_direction;
  Vec2d d_res_d_rho;
  Matd<2, intrinsic_count> d_res_d_intrinsics;  ///< Of the observing camera. The readout's column is left 0.

  LKTRACK_HD bool is_seen() const { return is_reached; }
  /// It was taken with the Jacobians, which on the sphere depend on the observation.
  LKTRACK_HD Vec2d residual(const Vec2d& /*observed*/) const { return error; }
};

/// How far a bearing in a camera's frame is from a pixel.
struct BearingResidual {
  bool is_seen = false;
  Vec2d value;
  Matd<2, 3> d_res_d_bearing;
  Matd<2, intrinsic_count> d_res_d_intrinsics;
};

/// A 360° picture has a seam and stretches without bound at its poles, so the error is taken on the sphere:
/// r = 2·f·Tᵀ·p/(|p| + b·p), for the pixel's bearing b and its tangents T. That is 2·f·tan(θ/2) for an angle
/// θ between them, which on the equator is the distance in pixels. Such a camera has no intrinsics to
/// estimate.
LKTRACK_HD BearingResidual sphere_residual(const Camera& camera, const Vec3d& p, const Vec2d& pixel) {
  const SpherePoint seen = sphere_point(camera, pixel);
  const double length = norm(p), divisor = length + dot(seen.bearing, p);
  Matd<2, 3> tangents;
  tangents.set_block(0, 0, transpose(2 * camera.fx / divisor * seen.east));
  tangents.set_block(1, 0, transpose(2 * camera.fy / divisor * seen.south));
  const Vec2d value = tangents * p;
  return {
      divisor > 1e-2 * length, value, tangents - value * transpose(p / length + seen.bearing) / divisor, {}};
}

LKTRACK_HD BearingResidual bearing_residual(const Camera& camera, const Vec3d& p, const Vec2d& pixel) {
  if (camera.model == CameraModel::equirectangular) return sphere_residual(camera, p, pixel);
  const DistortedRay lens = distort_ray(camera, p);
  BearingResidual result;
  result.is_seen = lens.is_seen;
  LKTRACK_UNROLL
  for (int row = 0; row < 2; ++row) {
    const double focal = row == 0 ? camera.fx : camera.fy;
    result.value[row] = focal * lens.point[row] + (row == 0 ? camera.cx : camera.cy) - pixel[row];
    result.d_res_d_bearing.set_block(row, 0, focal * lens.d_point_d_ray.block<1, 3>(row, 0));
    result.d_res_d_intrinsics(row, focal_length) = lens.point[row] * focal / camera.fx;
    result.d_res_d_intrinsics(row, radial_k1) = focal * lens.d_point_d_k1[row];
    result.d_res_d_intrinsics(row, radial_k2) = focal * lens.d_point_d_k2[row];
    result.d_res_d_intrinsics(row, principal_x + row) = 1;
  }
  result.d_res_d_intrinsics(1, pixel_aspect) = camera.fx * lens.point[1];
  return result;
}

/// For any camera on the body whose pose `view` holds. The view's own camera is not used.
LKTRACK_HD RigReprojection reproject_in_rig(const View& view, const RigCamera& observer, const Vec3d& origin,
                                            const Vec3d& direction, double rho, const Vec2d& pixel) {
  const Vec3d offset = view.rotation * (origin - view.pivot);
  const Vec3d turned = view.rotation * direction + rho * offset;
  const Mat3d mount = to_matrix3(observer.cam_from_body.rotation);
  const Vec3d& lever = observer.cam_from_body.translation;
  const BearingResidual at =
      bearing_residual(observer.camera, mount * (turned + rho * view.translation) + rho * lever, pixel);
  const Matd<2, 3> d_res_d_p = at.d_res_d_bearing * mount;
  RigReprojection result{at.is_seen,
                         at.value,
                         {},
                         d_res_d_p * view.rotation,
                         d_res_d_p * (offset + view.translation) + at.d_res_d_bearing * lever,
                         at.d_res_d_intrinsics};
  LKTRACK_UNROLL
  for (int row = 0; row < 2; ++row) {
    // dp = ω × turned + ρ·τ
    const Vec3d gradient = transpose(d_res_d_p.block<1, 3>(row, 0));
    result.d_res_d_pose.set_block(row, 0, transpose(cross(turned, gradient)));
    result.d_res_d_pose.set_block(row, 3, transpose(rho * gradient));
  }
  return result;
}

/// `mounted` with a frame's additions to its focal length, k1 and k2.
LKTRACK_HD RigCamera with_own_lens(RigCamera mounted, const Vec3d& lens) {
  mounted.camera = with_focal(mounted.camera, mounted.camera.fx + lens[focal_length]);
  mounted.camera.distortion[0] += lens[radial_k1];
  mounted.camera.distortion[1] += lens[radial_k2];
  return mounted;
}

}  // namespace lktrack::solver
