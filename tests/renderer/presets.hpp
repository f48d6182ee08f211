#pragma once

#include <string>
#include <string_view>

#include "renderer/clip.hpp"

namespace lktrack::render {

/// An upright camera at `eye` that looks at `target`.
SE3d look_at(const Vec3d& eye, const Vec3d& target);

/// Adds a hand's tremor, of about this many degrees, at 2 to 7 Hz.
CameraPath shaken(CameraPath path, double degrees);

/// 10 m square around the origin, with its floor at y = 1.5. Boxes stand within 1.6 m of the middle and in
/// the corners, so a camera is free between 2 and 3.8 m from the middle.
World furnished_room(std::uint32_t seed);

/// Ready-made clips with a 65° pinhole camera, slight noise and a drifting exposure. Change any field after.
///
///   walk      sideways at 0.9 m/s, swaying and turning back after 2 m to each side
///   forward   straight ahead at 1.2 m/s, through a hall with boxes on both sides
///   orbit     one closed lap in all its frames, looking in; give it 150 frames or more
///   lap       the same, looking out, so that nothing is seen twice before it closes
///   pan       a tripod, at 20°/s
///   static    a fixed camera
///   zoom      walk, while the focal length grows by half
///   mover     walk, with a large box crossing the view
///   shaky     walk with a strong tremor and a 25 ms rolling shutter
///   wide      walk through a 90° lens with barrel distortion
///   corridor  forward at 1.2 m/s, between bare walls whose texture repeats every 2 m
///   cuts      walk, pan and forward, in three different rooms
///   turntable a fixed camera before an object that turns at 20 to 40°/s; poses are in the object's frame
Clip preset(std::string_view name, int frames = 60, int width = 640, int height = 360,
            std::uint32_t seed = 1);

std::vector<std::string> preset_names();

}  // namespace lktrack::render
