#pragma once

#include <memory>

#include "camera/rig_camera.hpp"
#include "tracking/layout.hpp"

namespace lktrack::tracking {

/// The epipolar lines of a stereo pair, sampled so that the kernels need no lens model.
std::unique_ptr<EpipolarTable> make_epipolar_table(const Camera& left, const RigCamera& right);

}  // namespace lktrack::tracking
