#pragma once

// The description of a synthetic clip. Lengths are metres and times seconds; the world's y points down.

#include <cstdint>
#include <functional>
#include <vector>

#include "camera/camera.hpp"
#include "math/se3.hpp"

namespace lktrack::render {

struct Box {
  Vec3d low;
  Vec3d high;
  std::function<Vec3d(double seconds)> shift{};  ///< Empty for a box that stands still.
};

/// Textured boxes in a textured room.
struct World {
  Box room;
  std::vector<Box> boxes{};
  std::uint32_t seed = 1;  ///< Of the textures.
  double texels_per_metre = 100;
  double repeat = 0;  ///< If not 0, the room's textures repeat after this length.
};

/// world_from_camera at a time from the shot's start, which may be slightly negative.
using CameraPath = std::function<SE3d(double seconds)>;

struct Shot {
  World world;
  CameraPath path;
  int frames = 0;
};

struct Clip {
  Camera camera;            ///< Any model, with its distortion.
  std::vector<Shot> shots;  ///< With a cut between each two.
  double fps = 30;
  std::function<double(double seconds)> zoom{};  ///< A factor on the focal length.
  std::function<double(int frame)> exposure{};   ///< A factor on brightness; 0 is a black frame.
  std::function<double(int frame)> shutter{};    ///< Seconds that it is open, for motion blur.
  double readout_seconds = 0;  ///< From top row to bottom row. Poses hold for the middle one.
  double noise = 1;            ///< Its standard deviation, in gray levels.
};

}  // namespace lktrack::render
