#pragma once

// A Solution as the odometry would give it for a known path, without the cost of solving.

#include <algorithm>

#include "renderer/sensor_models.hpp"

namespace lktrack::test {

using render::CameraPath;

/// Frames `first` to `last`, in a unit of their own.
struct SolvedPart {
  int first = 0;
  int last = 0;
  double metres = 1;  ///< In that unit.
  Motion motion = Motion::free;
};

/// At 30 frames a second, with the jitter of a good solve.
inline Solution solved_path(const CameraPath& path, const std::vector<SolvedPart>& parts) {
  render::Random random(1);
  Solution solution;
  for (int frame = 0; frame <= parts.back().last; ++frame) {
    FramePose& row = solution.frames.emplace_back();
    row.frame = frame;
    row.time = frame / 30.0;
  }
  for (const auto& [first, last, metres, motion] : parts) {
    const int index = static_cast<int>(solution.segments.size());
    solution.segments.push_back({first, last, last - first + 1, 1, motion, {centred_camera(640, 480, 500)}});
    const SE3d segment_from_world = inverse(path(first / 30.0));
    for (int frame = first; frame <= last; ++frame) {
      SE3d pose = segment_from_world * path(frame / 30.0) *
                  SE3d{from_rotation_vector(5e-5 * render::normal_vector(random)), {}};
      pose.translation =
          motion == Motion::free ? pose.translation / metres + 1e-4 * render::normal_vector(random) : Vec3d();
      solution.frames[frame] = {frame, frame / 30.0, true, index, motion, pose, 500, 300, 0.3};
    }
  }
  return solution;
}

inline bool mentions(const Solution& solution, std::string_view words) {
  return std::ranges::any_of(solution.warnings, [&](const std::string& warning) {
    return warning.find(words) != std::string::npos;
  });
}

/// The largest errors of a solution whose z is up, once its first pose is put on the truth's.
struct WorldError {
  double metres = 0;
  double degrees = 0;
  double tilt_degrees = 0;

  WorldError(const Solution& solution, const CameraPath& path) {
    const SE3d truth_from_solved = path(0) * inverse(solution.frames[0].world_from_camera);
    tilt_degrees =
        to_degrees(angle_between(rotate_unit(truth_from_solved.rotation, {0, 0, 1}), Vec3d{0, -1, 0}));
    for (const FramePose& row : solution.frames) {
      if (!row.solved) continue;
      const SE3d pose = truth_from_solved * row.world_from_camera, truth = path(row.time);
      metres = std::max(metres, norm(pose.translation - truth.translation));
      degrees = std::max(degrees, to_degrees(angle_between(pose.rotation, truth.rotation)));
    }
  }
};

}  // namespace lktrack::test
