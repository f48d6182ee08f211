#pragma once

// Estimating the intrinsics that the user did not give.

#include <cstddef>

namespace lktrack::slam {

struct CalibrationOptions {
  /// A track's errors follow it from frame to frame, and no lens is exactly its model. So the observations
  /// say less about the intrinsics than independent ones would: about as if they were this much noisier.
  double noise_inflation = 8;
  /// The priors' standard deviations. The focal length's is a share of itself, and the principal point's a
  /// share of the frame's longer side.
  double focal_prior_share = 0.6;
  double k1_prior = 0.15;
  double k2_prior = 0.08;
  double principal_point_prior_share = 0.015;
  /// Wide enough for the squeezes of anamorphic lenses, 1.33 to 2.
  double aspect_prior_share = 0.5;

  /// While a map has fewer keyframes than this and is learning its lens, it is adjusted whenever it has grown
  /// by this factor.
  std::size_t calibrating_keyframes = 60;
  double calibrating_growth = 1.3;
  /// The lens model is chosen when the map first has this many keyframes, and again when it is complete.
  int keyframes_to_choose_lens = 12;
  /// Barrel distortion stronger than this may be a fisheye lens.
  double wide_k1 = -0.08;
  /// The fisheye model is taken if it lowers the cost to this share.
  double fisheye_cost_share = 0.98;
  /// A focal length counts as estimated when its standard deviation is under this share of it.
  double max_focal_sigma_share = 0.08;
  /// A shorter readout, in seconds, is taken for a global shutter.
  double min_readout = 0.002;
};

struct CalibrationStats {
  int fisheye_trials = 0;
  int fisheye_choices = 0;
  int resets_to_prior = 0;
};

}  // namespace lktrack::slam
