#pragma once

// What the cameras of a moving rig see of some points, in any direction.

#include <vector>

#include "camera/bearing.hpp"
#include "camera/rig_camera.hpp"
#include "scene/observation.hpp"
#include "support/random.hpp"
#include "synthetic/shot.hpp"

namespace lktrack::test {

struct RigShot {
  std::vector<RigCamera> cameras;  ///< The first is the body.
  std::vector<SE3d> body_from_world;
  std::vector<Vec3d> points;
  double noise = 0;  ///< In pixels.
};

/// Two unlike cameras, 0.3 apart and not quite parallel.
inline std::vector<RigCamera> stereo_cameras() {
  return {{pinhole_camera, {}}, {barrel_camera, inverse(placed({0.3, 0.01, 0.02}, {0.01, -0.05, 0.02}))}};
}

/// A walk through a room whose walls carry the points.
inline RigShot walk_in_room(std::vector<RigCamera> cameras, int frames, int points) {
  RigShot shot{std::move(cameras), {}, points_on_walls(points, {-5, -3, -5}, {6, 3, 6})};
  const Path path = handheld_shot(frames, 0).path;
  for (int frame = 0; frame < frames; ++frame) shot.body_from_world.push_back(inverse(path(frame)));
  return shot;
}

/// Each point's observations, by frame and then by camera.
inline std::vector<std::vector<scene::KeyframeObservation>> observations_of(const RigShot& shot) {
  Random random(15);
  std::vector<std::vector<scene::KeyframeObservation>> tracks(shot.points.size());
  for (int frame = 0; frame < std::ssize(shot.body_from_world); ++frame) {
    for (int index = 0; index < std::ssize(shot.cameras); ++index) {
      const Camera& camera = shot.cameras[index].camera;
      const SE3d cam_from_world = shot.cameras[index].cam_from_body * shot.body_from_world[frame];
      for (std::size_t point = 0; point < tracks.size(); ++point) {
        Vec2d pixel;
        if (!project_bearing(camera, cam_from_world * shot.points[point], pixel)) continue;
        // A fisheye's picture is a disc.
        const Vec2d offset{(2 * pixel[0] + 1) / camera.width - 1, (2 * pixel[1] + 1) / camera.height - 1};
        const bool is_round = camera.model == CameraModel::fisheye;
        if ((is_round ? norm(offset) : std::fmax(std::abs(offset[0]), std::abs(offset[1]))) > 1) continue;
        pixel += random.vector<2>(shot.noise);
        tracks[point].push_back(
            {frame, static_cast<float>(pixel[0]), static_cast<float>(pixel[1]), 0, 0, index});
      }
    }
  }
  return tracks;
}

}  // namespace lktrack::test
