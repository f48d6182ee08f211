#pragma once

// Seeded synthetic shots: points, a camera path, and the tracks that a tracker would report.

#include <functional>

#include "core/tracks.hpp"
#include "math/se3.hpp"
#include "synthetic/cameras.hpp"

namespace lktrack::test {

/// The camera's world_from_camera at a time in frames.
using Path = std::function<SE3d(double)>;

struct Shot {
  Camera camera = pinhole_camera;
  std::vector<Vec3d> points;
  Path path;
  int frames = 60;
  double fps = 30;
  std::function<double(double)> focal;  ///< Of a zoom, at a time in frames.
  double readout = 0;                   ///< In seconds.
  double noise = 0;                     ///< In pixels.
  double drift = 0;                     ///< Each track's random walk, in pixels a frame.
  double outliers = 0;                  ///< The share of observations that are far off.
  double max_distance = 1e9;
  int max_track_length = 1 << 30;  ///< After so many frames a point goes on under a new id.
  int moving_points = 0;           ///< So many of the last points move by `velocity` a frame.
  Vec3d velocity;
  std::function<bool(int)> is_black;
  unsigned descriptor_seed = 0;     ///< Seeds the descriptors: the same seed is the same scene.
  int descriptor_period = 1 << 30;  ///< Points this far apart in the list look alike.
};

/// Points inside a box, or on its faces.
std::vector<Vec3d> points_in_box(int count, const Vec3d& low, const Vec3d& high, unsigned seed = 1);
std::vector<Vec3d> points_on_walls(int count, const Vec3d& low, const Vec3d& high, unsigned seed = 1);

/// A camera at `centre`, turned by a rotation vector.
inline SE3d placed(const Vec3d& centre, const Vec3d& turn) {
  return {from_rotation_vector(turn), centre};
}

/// Sideways and a little forward past a cloud of points, turning about all axes.
Shot handheld_shot(int frames, int points);

struct Footage {
  std::vector<FrameTracks> frames;
  std::vector<int> point_of_track;
};

Footage film(const Shot& shot);

}  // namespace lktrack::test
