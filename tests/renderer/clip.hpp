#pragma once

// The description of a synthetic clip. Lengths are metres and times seconds; the world's y points down.

#include <cstdint>
#include <functional>
#include <vector>

#include "camera/camera.hpp"
#include "math/se3.hpp"
#include "renderer/texture.hpp"

namespace lktrack::render {

struct Box {
  Vec3d low;
  Vec3d high;
  std::function<Vec3d(double seconds)> shift{};  ///< Empty for a box that stands still.
  std::function<double(double seconds)> turn{};  ///< Radians about the world's y axis, before the shift.
  double ripple = 0;  ///< How far waves push its texture about. The truth of a point ignores them.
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
  int subject = -1;  ///< The box in whose frame the true poses are given, or -1 for the room.
};

/// A colour that covers a pixel, from not at all at 0 to wholly at 256.
struct Paint {
  Colour colour = 0;
  unsigned opacity = 0;
};

/// Something that is fixed in the picture. The truth of a point ignores it.
struct Overlay {
  std::function<std::vector<Paint>(int frame)> pixels;  ///< Row by row, or none where the frame lacks it.
  bool burnt_in = false;  ///< Added after filming, so that exposure and noise do not touch it.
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
  std::function<Vec2d(double seconds)>
      crop_shift{};    ///< Pixels that a stabiliser adds to the principal point.
  double stretch = 0;  ///< Column u, from -1 to 1, shows what the lens puts at u - stretch·u·|u|.
  int dissolve = 0;    ///< The frames around each cut that mix the two shots.
  std::vector<Overlay> overlays{};
  std::uint32_t sensor = 0;  ///< Each has noise of its own.
};

}  // namespace lktrack::render
