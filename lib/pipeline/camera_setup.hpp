#pragma once

#include "core/camera_setup.hpp"
#include "options/job_options.hpp"
#include "video/source.hpp"

namespace lktrack::pipeline {

/// What the solver is told of the camera of a clip. Throws InputError for a calibration that does not fit.
CameraSetup make_setup(const options::CameraOptions& options, const video::ClipInfo& clip,
                       std::vector<std::string>& warnings);

/// The same for a job that may have a stereo pair or a 360° camera.
CameraSetup make_setup(const options::JobOptions& job, const video::ClipInfo& clip,
                       std::vector<std::string>& warnings);

}  // namespace lktrack::pipeline
