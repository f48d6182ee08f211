#include "export/report/advice.hpp"

namespace lktrack::exports {

std::vector<std::string> advise(const Scene& scene, double mean_tracks) {
  std::vector<std::string> advice;
  const auto advise_if = [&](bool applies, const char* text) {
    if (applies) advice.emplace_back(text);
  };
  advise_if(mean_tracks < 100,
            "Few points were tracked. If you chose them, give more or use --add-points. Otherwise raise "
            "--max-features, check the mask, or give the scene more light or texture.");
  advise_if(
      !scene.solution.losses.empty(),
      "Some frames are lost. Watch them with --overlay. Blur and fast turns call for a shorter shutter and "
      "slower motion; things that cover the picture call for --mask.");
  advise_if(
      scene.solution.segments.size() > 1,
      "The segments share no coordinates or scale. Export one with --segment. If the clip has no cuts, film "
      "the break again more slowly, or return to a place seen before.");
  if (!scene.segment) return advice;
  const Segment& segment = scene.solution.segments[*scene.segment];
  // Where the verdict names a cause, a guess beside it would mislead.
  if (!segment.reasons.empty()) return advice;
  advise_if(
      segment.motion != Motion::free,
      "The camera does not travel, so its turning is solved but the scene has no depth. For 3D points, film "
      "while moving sideways, or add --turntable if it is the object that turns.");
  advise_if(segment.motion == Motion::free && segment.median_parallax_deg < 2,
            "The parallax is weak, so depths and the shape of the path are uncertain. Let the camera travel, "
            "or the object turn, further.");
  const CameraEstimate& calibration = segment.calibration;
  advise_if(
      calibration.focal == Provenance::assumed || calibration.focal_sigma > 0.02 * calibration.camera.fx,
      "This motion does not show the focal length well. Give it with --camera, --fov or --focal-mm.");
  advise_if(
      segment.rmse > 1,
      "The reprojection error is high. Blur, noise and things that move raise it; the table of tracks shows "
      "which fit worst.");
  return advice;
}

std::vector<std::string> other_warnings(const Scene& scene) {
  std::vector<std::string> warnings = scene.warnings;
  for (const Reason& reason : scene.solution.reasons) std::erase(warnings, describe(reason));
  return warnings;
}

}  // namespace lktrack::exports
