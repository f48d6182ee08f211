#pragma once

// Checking a finished solve, solving again where it is in doubt, and giving the verdict.

#include <cstddef>

#include "math/angles.hpp"

namespace lktrack::slam {

struct VerificationOptions {
  /// Richer models are tried on stretches of at most so many keyframes, and a sample of their observations.
  int trial_keyframes = 40;
  std::size_t trial_observations = 6000;
  /// The prior's standard deviation for a change of the focal length or the pixel aspect, as a share.
  double trial_prior_share = 0.3;
  /// The share of the residuals' variance that a richer model must remove to be worth another pass, and to be
  /// named as a fault. On sound footage it is under 0.05, and with a real fault mostly over 0.4.
  double min_gain_to_try = 0.2;
  double min_gain = 0.15;
  /// Under this gain a fault is reported without a cause, since what moves in the scene can mimic any.
  double min_gain_to_name = 0.3;
  /// Travel along the axis mimics a zoom so well that the first order finds little to gain. So where nothing
  /// else is wrong, this gain is enough for a zoom of this size that would move the path too far.
  double min_hidden_zoom_gain = 0.03;
  double min_hidden_zoom = 0.05;
  /// A scene whose far points are less than this many times as deep as its near ones is a wall seen head-on.
  double flat_depth_ratio = 1.1;
  /// A smaller zoom, squeeze or change of the focal length is not worth another pass.
  double min_focal_change = 0.015;
  /// A given principal point this far from the middle, as a share of the picture, belongs to another size.
  double far_off_centre = 0.04;
  /// A pass with travel, or with a richer camera, is kept only if it lowers the robust cost to this share.
  double better_cost_ratio = 0.85;
  double richer_cost_ratio = 0.7;

  /// No real lens is exactly its model, and that error is the same in every part of the footage, so no spread
  /// shows it. This is the RMS share by which estimated focal lengths of filmed clips miss the published
  /// ones.
  double lens_model_sigma_share = 0.01;

  /// The frames on which a shot's flow and footprints are measured.
  int sampled_frames = 40;
  /// Fewer tracks than this are not a group.
  std::size_t min_group_tracks = 12;
  /// Over `flow_seconds`, a track that moves less than `still_distance` stands, and the picture flows if
  /// `min_flowing_share` of the tracks move `flowing_distance`. Distances are in pixel units.
  double flow_seconds = 0.25;
  double still_distance = 0.5;
  double flowing_distance = 3;
  double min_flowing_share = 0.12;
  /// A shot has a still group if this share of its tracks stands, in this share of the moments with flow.
  double min_still_share = 0.03;
  double min_divided_share = 0.3;
  /// A bonnet shakes and its tracks drift, so a track stands if it stays within this share of the flow during
  /// its life, up to a limit in pixel units.
  double still_share_of_flow = 0.03;
  double max_still_reach = 4;
  /// A part of a 360° picture shows what carries the camera if still tracks make this share of its
  /// observations.
  double carrier_still_share = 0.25;

  /// A track fits a pass if its RMS error is under so many standard deviations, or under so many pixel units.
  double inlier_track_sigmas = 4;
  double min_inlier_track_error = 0.3;
  /// A track that misses by so many follows another motion, and is not merely noisy.
  double wide_miss_sigmas = 10;
  /// Signs that a pass may have missed something: the outliers' share of the observations, and a tripod's
  /// noise in pixel units.
  double suspect_outlier_share = 0.15;
  double suspect_tripod_noise = 0.3;
  /// A camera that turns may be held by hand, so this noise is a sign already. Travel must then lower the
  /// cost to `richer_cost_ratio`.
  double suspect_turning_noise = 0.15;
  /// The quantile of the tracks that decides a second try at a start. Under a wide sky only the nearest show
  /// that the camera travels.
  double eager_error_quantile = 0.75;
  /// The whole shot judges that try, so its first pair need not be as clear as usual.
  double eager_parallax_over_noise = 1.25;
  /// A rival motion must pose this share of the frames that the present one does, with at most this many
  /// times its noise.
  double min_rival_share = 0.7;
  double max_rival_noise_ratio = 1.5;
  /// As shares of the near landmarks' inverse depth: what counts as infinity, and from where on as near.
  double infinite_rho_share = 0.04;
  double near_rho_share = 0.3;
  /// A body is shallow if its far points are less than this many times as far as its near ones.
  double shallow_depth_ratio = 1.6;
  double shallow_quartile_ratio = 1.2;
  /// Such a body may hide the scene if another motion shows along a border in this share of the frames.
  double min_beside_presence = 0.4;
  /// Two motions whose scene_score is closer than this leave the scene in doubt.
  double clear_scene_margin = 0.12;
  /// Of two solved motions, the scene must also reach so many more of the picture's borders, or flank the
  /// other.
  double clear_border_margin = 1;
  /// An object that turns this far before a still camera may be on a turntable.
  double min_turntable_turn = to_radians(20);

  /// A path is doubtful if its standard error is over either of these. A first-order trial understates a
  /// model's error, so for those a share of the limits is enough.
  double tolerated_degrees = 0.8;
  double tolerated_share = 0.008;
  double model_error_share = 0.5;
  /// A solve is whole if it poses this share of the frames. A segment under the rest, measured against the
  /// largest, does not count towards the job's verdict.
  double min_whole_share = 0.95;
};

struct VerificationStats {
  int passes_repeated = 0;
  int passes_replaced = 0;
};

}  // namespace lktrack::slam
