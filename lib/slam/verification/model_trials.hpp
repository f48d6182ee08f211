#pragma once

// Trying richer models of the camera on a finished map, and measuring how firmly its tracks hold it.

#include "slam/context.hpp"

namespace lktrack::slam {

/// An RMS difference between two paths, after aligning them.
struct PathChange {
  double degrees = 0;
  double share = 0;  ///< Of the path's length.
};

/// What one richer model makes of a stretch, to first order.
struct ModelTrial {
  double gain = 0;  ///< The share of the residuals' variance that it removes.
  double size = 0;  ///< How far it departs from the map's model; see StretchTrials.
  PathChange path;
};

struct StretchTrials {
  int first_frame = 0;
  int last_frame = 0;
  double path_length = 0;
  /// Frees the intrinsics that the user gave. Its size is the change of the focal length, as a share. The
  /// others are measured against this one, so that they take no credit for a wrong calibration.
  ModelTrial lens;
  ModelTrial squeeze;  ///< Frees the pixel aspect. Its size is the change of that, as a share.
  ModelTrial stretch;  ///< Beyond a squeeze, stretches unevenly. Its size is in pixels.
  ModelTrial zoom;     ///< Gives each keyframe a focal length. Its size is their range, as a share.
  ModelTrial shift;    ///< Shifts each keyframe's picture. Its size is their RMS, in pixels.
  /// The path's standard error, from leaving out each region of the picture in turn.
  PathChange spread;
  /// What the uncertainty of the focal length does to the path.
  PathChange focal_doubt;
  /// The standard errors from leaving out regions: of the focal length as a share, and of k1.
  double focal_spread = 0;
  double k1_spread = 0;
};

/// Whether the trial fits clearly better, and moves the path enough to matter.
inline bool shows_fault(const VerificationOptions& options, const ModelTrial& trial) {
  return trial.gain > options.min_gain &&
         (trial.path.degrees > options.model_error_share * options.tolerated_degrees ||
          trial.path.share > options.model_error_share * options.tolerated_share);
}

/// One entry for each stretch of keyframes that has enough observations to tell.
std::vector<StretchTrials> try_richer_models(const Context& context, const Map& map,
                                             const CameraEstimate& calibration);

/// Raises the standard deviations to the spread between regions of the picture, where that is larger, and
/// adds the error of the lens model.
void widen_sigmas(const VerificationOptions& options, const std::vector<StretchTrials>& trials,
                  CameraEstimate& calibration);

}  // namespace lktrack::slam
