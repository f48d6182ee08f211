#include "slam/verification/track_fit.hpp"

#include <algorithm>

#include "camera/rays.hpp"
#include "geometry/triangulation.hpp"
#include "solver/rig_reprojection.hpp"

namespace lktrack::slam {
namespace {

/// A long track is fitted on an even sample of at most so many observations.
constexpr std::size_t max_fit_observations = 24;

struct PosedView {
  int map = -1;
  SE3d cam_from_world;
  solver::View view;
};

struct SampledKeypoint {
  const PosedView* from = nullptr;
  Vec2d pixel;
};

struct OpenFit {
  TrackFit fit;
  std::vector<SampledKeypoint> sample;
  int posed = 0;
  int stride = 1;

  void add(const SampledKeypoint& seen) {
    if ((!sample.empty() && seen.from->map != sample[0].from->map) || posed++ % stride != 0) return;
    if (sample.size() == max_fit_observations) {
      for (std::size_t i = 1; 2 * i < sample.size(); ++i) sample[i] = sample[2 * i];
      sample.resize(max_fit_observations / 2);
      stride *= 2;
    }
    sample.push_back(seen);
  }
};

/// Gauss-Newton on the point ray/ρ in the first camera, with ρ kept from going negative.
void fit_point(const Context& context, const Map& map, const std::vector<SampledKeypoint>& sample,
               TrackFit& fit) {
  const PosedView &first = *sample.front().from, &last = *sample.back().from;
  const Mat3d axes = transpose(first.view.rotation);
  Vec3d ray, last_ray;
  ray_through(first.view.camera, sample.front().pixel, ray);
  ray_through(last.view.camera, sample.back().pixel, last_ray);
  const SE3d last_from_first = last.cam_from_world * inverse(first.cam_from_world);
  // Centres that differ only by rounding are no baseline.
  const bool has_baseline = std::ranges::any_of(sample, [&](const SampledKeypoint& seen) {
    return norm(seen.from->view.pivot - first.view.pivot) > 1e-9;
  });
  double rho = has_baseline && norm(last_from_first.translation) > 1e-9
                   ? std::max(geometry::triangulate(last_from_first, ray, last_ray).rho, 0.0)
                   : 0;
  const Matrix<double, 3, 2> steps = ray_steps(map.camera, ray), world_steps = axes * steps;
  double squares = 0;
  Mat3d hessian;
  for (int iteration = 0;; ++iteration) {
    Vec3d gradient, step;
    hessian = {};
    squares = 0;
    const auto add = [&](const auto& at, const Vec2d& pixel) {
      if (!at.is_seen()) {
        squares += solver::unseen_distance * solver::unseen_distance;
        return;
      }
      Matrix<double, 2, 3> jacobian;
      jacobian.set_block(0, 0, at.d_res_d_direction * world_steps);
      jacobian.set_block(0, 2, at.d_res_d_rho);
      solver::add_product(hessian, jacobian, jacobian);
      solver::add_product(gradient, jacobian, at.residual(pixel));
      squares += squared_norm(at.residual(pixel));
    };
    for (const auto& [from, pixel] : sample) {
      if (is_spherical(map.camera)) {
        add(solver::reproject_in_rig(from->view, {map.camera, {}}, first.view.pivot, axes * ray, rho, pixel),
            pixel);
      } else {
        add(solver::reproject(from->view, first.view.pivot, axes * ray, rho), pixel);
      }
    }
    hessian(2, 2) += 1e-6;
    if (iteration == 2 || !solve_positive_definite(hessian, -gradient, step)) break;
    if (rho + step[2] < 0) {
      Vec2d sideways;
      solve_positive_definite(hessian.block<2, 2>(0, 0),
                              rho * hessian.block<2, 1>(0, 2) - gradient.block<2, 1>(0, 0), sideways);
      step = {sideways[0], sideways[1], -rho};
    }
    ray += steps * Vec2d{step[0], step[1]};
    rho += step[2];
  }
  const VerificationOptions& options = context.options.verification;
  fit.map = first.map;
  for (const SampledKeypoint& seen : sample)
    fit.reach =
        std::max(fit.reach, pixel_distance(map.camera, seen.pixel, sample.front().pixel) / map.pixel_unit());
  fit.rmse = std::sqrt(squares / static_cast<double>(sample.size()));
  fit.is_inlier =
      fit.rmse < std::clamp(options.inlier_track_sigmas * map.noise,
                            options.min_inlier_track_error * map.pixel_unit(), map.inlier_distance());
  Vec3d variance;
  if (solve_positive_definite(hessian, Vec3d{0, 0, 1}, variance) &&
      rho > 5 * map.noise * std::sqrt(variance[2])) {
    fit.position = first.view.pivot + axes * ray / rho;
  }
}

std::vector<PosedView> views_of(const Reconstruction& reconstruction) {
  std::vector<PosedView> views(reconstruction.end_frame - reconstruction.first_frame);
  for (int map = 0; map < std::ssize(reconstruction.maps); ++map) {
    const FinishedMap& finished = reconstruction.maps[map];
    for (const FinalPose& pose : finished.poses) {
      const SE3d cam_from_world = inverse(pose.world_from_cam);
      views[pose.frame - reconstruction.first_frame] = {map,
                                                        cam_from_world,
                                                        {to_matrix3(cam_from_world.rotation),
                                                         {},
                                                         pose.world_from_cam.translation,
                                                         with_focal(finished.map.camera, pose.focal)}};
    }
  }
  return views;
}

}  // namespace

TrackFits fit_tracks(const Context& context, const Reconstruction& reconstruction) {
  const std::vector<PosedView> views = views_of(reconstruction);
  std::unordered_map<int, OpenFit> open;
  TrackFits fits;
  // Only the tracks that may go on are kept open, so that memory does not grow with the clip.
  const auto close_before = [&](int frame) {
    std::erase_if(open, [&](const auto& entry) {
      const OpenFit& track = entry.second;
      if (track.fit.last_frame >= frame) return false;
      const auto [place, is_new] = fits.try_emplace(entry.first, track.fit);
      if (!is_new) {
        place->second.last_frame = track.fit.last_frame;
        place->second.observations += track.fit.observations;
      }
      if (place->second.map < 0 && track.sample.size() >= 2) {
        fit_point(context, reconstruction.maps[track.sample[0].from->map].map, track.sample, place->second);
      }
      return true;
    });
  };
  constexpr int longest_gap = 32;
  for (int frame = reconstruction.first_frame; frame < reconstruction.end_frame; ++frame) {
    const PosedView& view = views[frame - reconstruction.first_frame];
    for (const Keypoint& seen : context.frames.keypoints(frame)) {
      OpenFit& track = open[seen.track];
      if (track.fit.observations++ == 0) track.fit.first_frame = frame;
      track.fit.last_frame = frame;
      if (view.map >= 0) track.add({&view, seen.pixel(reconstruction.maps[view.map].map.readout)});
    }
    if (frame % longest_gap == 0) close_before(frame - longest_gap);
  }
  close_before(reconstruction.end_frame);
  return fits;
}

}  // namespace lktrack::slam
