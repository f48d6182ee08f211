#include "options/rig_schema.hpp"

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "options/kinds.hpp"

namespace lktrack::options {
namespace {

void check_stereo(const JobOptions& job) {
  const RigOptions& rig = job.rig;
  const CameraOptions& camera = job.camera;
  const char* name = job.kind == JobKind::stream ? "--stereo" : "--right";
  if (!rig.is_stereo()) {
    if (rig.right_camera.empty() && !rig.baseline) return;
    throw UsageError(fmt::format("--right-camera and --baseline describe a stereo pair; add {}", name));
  }
  if (camera.file.empty() && !(rig.baseline && camera.is_given() && rig.right_camera.empty())) {
    throw UsageError(fmt::format(
        "{} needs the pair's calibration: give --camera, or for a rectified pair --focal and --baseline",
        name));
  }
  if (camera.zoom || camera.refine)
    throw UsageError(
        fmt::format("{} takes both cameras as calibrated; leave out --zoom and --refine-camera", name));
  if (job.tracker.motion_model != tracking::MotionModel::affine)
    throw UsageError(fmt::format("{} matches the affine model's patches; leave out --motion-model", name));
  if (!job.output.solve && !job.live && job.kind != JobKind::stream)
    throw UsageError("--right serves only the camera path, which this job leaves out; add --trajectory FILE");
  std::error_code unreadable;
  if (!rig.right.empty() &&
      (rig.right == job.input || std::filesystem::equivalent(rig.right, job.input, unreadable)))
    throw UsageError(
        fmt::format("--right {} is the input itself; name the other camera's clip", rig.right.string()));
}

}  // namespace

OptionGroup rig_group(RigOptions& rig) {
  using enum JobKind;
  return {"Stereo and 360°",
          {pictures_option("right", "The second clip of a stereo pair; the path is then in metres", rig.right)
               .only_in({track}),
           flag_option("stereo", "Each frame comes with a right picture", rig.pushes_pairs).only_in({stream}),
           input_option("right-camera", "Its calibration, unless --camera holds both", rig.right_camera),
           number_option("baseline", "METRES", "Between the two cameras, as of a rectified pair",
                         rig.baseline, 1e-4, 1e3),
           choice_option("projection", "equirectangular is 360° video; auto goes by the file's tag",
                         rig.projection, projection_names)
               .also_in({solve, probe})},
          OptionGroup::Role::parameters};
}

bool describes_a_lens(const JobOptions& job) {
  const CameraOptions& camera = job.camera;
  return camera.is_given() || camera.refine || camera.zoom || camera.readout_ms.value_or(0) > 0 ||
         job.rig.is_stereo();
}

void check_rig(const JobOptions& job) {
  if (job.rig.projection == Projection::equirectangular && describes_a_lens(job)) {
    throw UsageError(
        "a 360° picture needs no calibration and has no second camera; leave out --camera, --focal, --fov, "
        "--refine-camera, --zoom, --readout and --right");
  }
  check_stereo(job);
}

}  // namespace lktrack::options
