#include "pipeline/camera_setup.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "io/calibration/stereo.hpp"
#include "options/rig_schema.hpp"

namespace lktrack::pipeline {
namespace {

std::optional<double> given_focal(const options::CameraOptions& options, const video::ClipInfo& clip) {
  if (options.fov) return focal_from_fov(*options.fov, clip.width);
  if (!options.focal_mm || !options.sensor_width) return options.focal;
  // In a clip that was turned upright, the sensor's width runs down the frame.
  const double sensor_pixels = clip.rotation % 180 == 0 ? clip.width : clip.height / clip.pixel_aspect;
  return *options.focal_mm / *options.sensor_width * sensor_pixels;
}

/// Only the first camera's readout could be estimated, so that of a pair is 0 unless it is given.
CameraSetup stereo_setup(const options::JobOptions& job, const video::ClipInfo& clip,
                         std::vector<std::string>& warnings) {
  options::CameraOptions without_file = job.camera;
  without_file.file.clear();
  CameraSetup setup = make_setup(without_file, clip, warnings);
  RigCamera right{setup.camera, io::rectified_mount(job.rig.baseline.value_or(0))};
  if (!job.camera.file.empty()) {
    const io::FittedPair pair = io::fit_stereo_calibration(
        io::read_stereo_calibration(job.camera.file, job.rig.right_camera),
        {clip.width, clip.height, clip.rotation, clip.mirrored, clip.pixel_aspect}, job.rig.baseline);
    warnings.insert(warnings.end(), pair.notes.begin(), pair.notes.end());
    setup.camera = pair.left;
    right = pair.right;
  }
  setup.readout_seconds = right.readout = setup.readout_seconds.value_or(0);
  setup.right = right;
  setup.known = KnownIntrinsics::all;
  setup.field_of_view.reset();
  return setup;
}

bool films_sphere(const options::JobOptions& job, const video::ClipInfo& clip,
                  std::vector<std::string>& warnings) {
  using enum options::Projection;
  if (job.rig.projection != automatic) return job.rig.projection == equirectangular;
  if (clip.sphere == video::SphereTag::none) return false;
  const char* obstacle = clip.sphere == video::SphereTag::other
                             ? "it is not one equirectangular picture of the whole sphere"
                         : job.kind == options::JobKind::stabilize ? "stabilize does not take that"
                         : options::describes_a_lens(job)          ? "the options describe a lens"
                                                                   : nullptr;
  if (obstacle != nullptr) {
    warnings.push_back(fmt::format("{} is tagged as 360° video, but {}, so it is taken for a flat picture",
                                   job.clip().string(), obstacle));
  }
  return obstacle == nullptr;
}

/// A stitched picture has no one readout.
CameraSetup sphere_setup(const options::JobOptions& job, const video::ClipInfo& clip,
                         std::vector<std::string>& warnings) {
  if (!job.output.camera.empty() || extension_of(job.output.trajectory) == ".chan")
    throw UsageError("a 360° camera has no lens for --save-camera or a .chan file to hold");
  if (std::abs(clip.width * clip.pixel_aspect / clip.height - 2) > 0.02) {
    warnings.push_back(
        fmt::format("the picture is {}x{}, not twice as wide as high; the path is right only if it still "
                    "spans 360° by 180°",
                    clip.width, clip.height));
  }
  CameraSetup setup = make_setup(job.camera, clip, warnings);
  setup.camera = equirectangular_camera(clip.width, clip.height);
  setup.known = KnownIntrinsics::all;
  setup.readout_seconds = 0;
  return setup;
}

}  // namespace

CameraSetup make_setup(const options::CameraOptions& options, const video::ClipInfo& clip,
                       std::vector<std::string>& warnings) {
  CameraSetup setup;
  setup.camera = usual_camera(clip.width, clip.height, clip.pixel_aspect);
  if (!options.file.empty()) {
    const io::FittedCamera fitted =
        io::fit_calibration(io::read_calibration(options.file),
                            {clip.width, clip.height, clip.rotation, clip.mirrored, clip.pixel_aspect});
    warnings.insert(warnings.end(), fitted.notes.begin(), fitted.notes.end());
    setup.camera = fitted.camera;
    setup.known = KnownIntrinsics::all;
  } else if (const std::optional<double> focal = given_focal(options, clip)) {
    setup.camera = centred_camera(clip.width, clip.height, *focal, clip.pixel_aspect);
    setup.known = KnownIntrinsics::focal;
    if (options.focal && *focal < clip.width / 10.0) {
      warnings.push_back(
          fmt::format("--focal is in pixels, and {} is a field of view of {:.0f}°; for millimetres, "
                      "use --focal-mm with --sensor-width",
                      *focal, to_degrees(2 * std::atan(clip.width / 2.0 / *focal))));
    }
  }
  setup.field_of_view = options.fov;
  setup.refine = options.refine;
  setup.zoom = options.zoom;
  setup.turntable = options.turntable;
  if (options.readout_ms) setup.readout_seconds = *options.readout_ms / 1000;
  setup.readout_along_x = clip.rotation % 180 != 0;
  setup.readout_reversed = clip.rotation == 90 || clip.rotation == 180;
  setup.close_loops = options.loops;
  return setup;
}

CameraSetup make_setup(const options::JobOptions& job, const video::ClipInfo& clip,
                       std::vector<std::string>& warnings) {
  if (films_sphere(job, clip, warnings)) return sphere_setup(job, clip, warnings);
  if (job.rig.is_stereo()) return stereo_setup(job, clip, warnings);
  return make_setup(job.camera, clip, warnings);
}

}  // namespace lktrack::pipeline
