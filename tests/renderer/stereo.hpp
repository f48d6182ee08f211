#pragma once

#include <filesystem>

#include "camera/rig_camera.hpp"
#include "renderer/clip.hpp"

namespace lktrack::render {

/// A second camera, `baseline` metres to the right. Unless the pair is rectified, it is also a little turned,
/// and has another focal length and principal point.
RigCamera right_camera(const Camera& left, double baseline, bool is_rectified);

/// What that camera films, if it takes each picture `lead` frames later than the left one.
Clip right_clip(Clip left, const RigCamera& right, double lead = 0);

/// Both cameras, in Kalibr's form.
void write_camchain(const Camera& left, const RigCamera& right, const std::filesystem::path& path);

}  // namespace lktrack::render
