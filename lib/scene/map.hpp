#pragma once

#include <algorithm>
#include <vector>

#include "camera/camera.hpp"
#include "math/se3.hpp"
#include "scene/observation.hpp"
#include "scene/pose_prior.hpp"
#include "scene/rig.hpp"
#include "scene/track_index.hpp"

namespace lktrack::scene {

struct Keyframe {
  int sequence = 0;        ///< The clip that it comes from.
  int frame = 0;           ///< In its sequence.
  double time = 0;         ///< In seconds, on its sequence's clock.
  SE3d cam_from_world;     ///< Of camera 0, which is the rig's body.
  double own_focal = 0;    ///< A zoom's addition to the map's focal length.
  double typical_rho = 1;  ///< The median inverse depth ρ of what it sees: its unit of length.
  /// Keyframes that show no parallax between them, as in a nodal pan, share one.
  int nodal_group = 0;
  bool is_pinned = false;      ///< Its centre is its nodal group's, and no longer an unknown.
  std::vector<int> landmarks;  ///< Each once, however many cameras see it.
};

/// What one track shows of the scene: the point bearing/inverse_depth in the camera frame of its anchor,
/// which is the keyframe of its first observation.
///
/// A landmark can also be a reobservation: a few observations of each of two tracks that follow the same
/// corner. Two detections of a corner differ by more than a track's own noise, so a reobservation has a lower
/// weight, and the two tracks keep their own landmarks and their precision.
struct Landmark {
  /// Either (x, y, 1), which suits what lies in front, or a unit vector in any direction.
  Vec3d bearing{0, 0, 1};
  double inverse_depth = 1;                       ///< ρ. It is 0 at infinity.
  std::vector<KeyframeObservation> observations;  ///< In rising order of keyframe.
  int track = 0;
  int earlier_track = -1;     ///< Of a reobservation.
  float rho_information = 0;  ///< 1/variance of ρ under 1 px of noise, with the poses known.
  float weight = 1;           ///< Lower for a track that is noisier than most.
  float rmse = 0;
  bool is_outlier = false;
  bool is_trusted = false;  ///< By the user, so its errors are not held against it.
  /// The first observation's keyframe, kept here to spare a cache miss. Map::add_landmark sets it.
  int anchor = 0;

  bool is_reobservation() const { return earlier_track >= 0; }
};

/// A frame's pose as first found. It is relative to a keyframe and in that keyframe's unit of length, so
/// it follows when the map is adjusted.
struct PosedFrame {
  int frame = 0;
  int keyframe = 0;
  SE3d cam_from_keyframe;
  double focal_ratio = 1;
};

/// A camera's pose and focal length.
struct CameraState {
  SE3d cam_from_world;
  double focal = 0;
};

/// How a map's measured noise turns into tolerances.
struct Tolerances {
  /// The Cauchy loss's scale, in standard deviations of the noise.
  double loss_sigmas = 2.5;
  /// An observation agrees with a pose within so many standard deviations, kept between two limits in pixel
  /// units: no lens is exactly its model, and a map with more noise than that is wrong.
  double inlier_sigmas = 6;
  double min_inlier_distance = 1.5;
  double max_inlier_distance = 5;
  /// A depth counts as measured when ρ is known to this share of a typical ρ.
  double measured_rho_share = 0.15;
  /// A landmark's pull on a camera stops growing at this many typical ρ.
  double max_influential_rho = 2;
};

/// 1 up to about a megapixel, and in proportion above: the unit of tolerances for errors of the model.
double pixel_unit(const Camera& camera);

/// Keyframes and landmarks in one coordinate frame: a segment in the making.
struct Map {
  bool translates = true;  ///< If not, all cameras stand at the origin, and no depth is known.
  bool is_metric = false;  ///< Its unit of length is the metre.
  Camera camera;           ///< Camera 0 of the rig, and the only one that is calibrated with the map.
  double readout = 0;
  /// Cameras 1, 2, …: those fixed to camera 0, and those of other sequences.
  std::vector<RigCamera> other_cameras;
  double noise = 0.5;  ///< Of a typical observation: one standard deviation in x and in y, in pixels.
  Tolerances tolerances;
  std::vector<Keyframe> keyframes;
  std::vector<Landmark> landmarks;
  std::vector<PosedFrame> posed;
  std::vector<PosePrior> priors;
  TrackIndex landmark_of_track;
  TrackIndex reobservation_of_track;  ///< By the later of its two tracks.
  int keyframes_when_adjusted = 0;    ///< At the last global adjustment.

  double pixel_unit() const { return scene::pixel_unit(camera); }
  /// The Cauchy loss's scale, and the distance within which an observation agrees with a pose, in pixels.
  double loss_scale() const;
  double inlier_distance() const;

  /// All cameras, with camera 0 as the body.
  Rig rig() const;
  /// The rig may have any body. Throws std::invalid_argument if it has no camera.
  void set_rig(const Rig& calibrated);

  CameraState camera_state(int keyframe) const;
  CameraState camera_state(const PosedFrame& frame) const;
  Vec3d centre(int keyframe) const;
  /// One sequence after another.
  std::vector<int> keyframes_in_time_order() const;
  /// The landmarks of these keyframes, each once, in rising order.
  std::vector<int> landmarks_seen_by(const std::vector<int>& viewers) const;
  void record_pose(int frame, int keyframe, const CameraState& state);

  /// Whether parallax, not a prior, gives the landmark's depth.
  bool has_depth(const Landmark& point) const;
  /// The landmark's weight, lowered if it is much nearer than most. Its pull on a camera's position grows
  /// with the square of ρ, so a few near points could outvote all others, and what is near is often what
  /// moves.
  float bounded_weight(const Landmark& point) const;
  /// Only for a landmark with a depth.
  Vec3d position(const Landmark& point) const;
  /// ρ times the landmark, in a camera's frame.
  Vec3d scaled_point(const Landmark& point, const SE3d& cam_from_world) const;
  /// The track's landmark, or null.
  const Landmark* find_landmark(int track) const {
    return landmark_of_track.contains(track) ? &landmarks[landmark_of_track[track]] : nullptr;
  }
  /// Null for an outlier too.
  const Landmark* find_inlier(int track) const {
    const Landmark* point = find_landmark(track);
    return point != nullptr && !point->is_outlier ? point : nullptr;
  }

  /// Adds the landmark and lists it in its keyframes and under its track.
  void add_landmark(Landmark point);
};

// These are called for every landmark of every frame, from another library, so they are inline.

inline CameraState Map::camera_state(int keyframe) const {
  return {keyframes[keyframe].cam_from_world, camera.fx + keyframes[keyframe].own_focal};
}

inline Vec3d Map::centre(int keyframe) const {
  return centre_of(keyframes[keyframe].cam_from_world);
}

inline bool Map::has_depth(const Landmark& point) const {
  const double tolerance =
      tolerances.measured_rho_share * std::max(keyframes[point.anchor].typical_rho, point.inverse_depth);
  return point.rho_information * tolerance * tolerance > noise * noise;
}

inline float Map::bounded_weight(const Landmark& point) const {
  const double nearness =
      point.inverse_depth / (tolerances.max_influential_rho * keyframes[point.anchor].typical_rho);
  return static_cast<float>(point.weight / std::max(nearness * nearness, 1.0));
}

inline Vec3d Map::scaled_point(const Landmark& point, const SE3d& cam_from_world) const {
  const SE3d& anchor = keyframes[point.anchor].cam_from_world;
  const double rho = point.inverse_depth;
  const Vec3d in_world = inverse_rotate_unit(anchor.rotation, point.bearing - rho * anchor.translation);
  return rotate_unit(cam_from_world.rotation, in_world) + rho * cam_from_world.translation;
}

}  // namespace lktrack::scene
