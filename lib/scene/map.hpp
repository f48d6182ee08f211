#pragma once

#include <vector>

#include "math/sim3.hpp"
#include "scene/frame_store.hpp"
#include "scene/track_index.hpp"
#include "solver/pose_problem.hpp"

namespace lktrack::scene {

struct Keyframe {
  int frame = 0;
  SE3d cam_from_world;
  double own_focal = 0;    ///< A zoom's addition to the map's focal length.
  double typical_rho = 1;  ///< The median inverse depth of what it sees: its unit of length.
  int nodal_group = 0;     ///< Keyframes that show no parallax between them share one.
  bool is_pinned = false;  ///< Its centre is its nodal_group's, and no longer an unknown.
  std::vector<int> landmarks;
};

/// What one track shows of the scene. It is anchored in the keyframe of its first observation.
///
/// A point can also be a reobservation: a few observations of each of two tracks that follow the same corner.
/// Two detections of a corner differ by more than a track's own noise, so a reobservation has a lower weight,
/// and the two tracks keep their own points and their precision.
struct Landmark {
  Vec3d uv_rho;
  std::vector<solver::BundleObservation> observations;  ///< `frame` counts keyframes.
  int track = 0;
  int earlier_track = -1;     ///< Of a reobservation.
  float rho_information = 0;  ///< As in BundleStats.
  float weight = 1;           ///< Lower for a track that is noisier than most.
  float rmse = 0;
  bool is_outlier = false;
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

/// Keyframes and points in one coordinate frame: a segment in the making.
struct Map {
  bool translates = true;  ///< If not, all cameras stand at the origin, and no depth is known.
  Camera camera;
  double readout = 0;
  double noise = 0.5;  ///< Of a typical observation: one standard deviation in x and in y, in pixels.
  std::vector<Keyframe> keyframes;
  std::vector<Landmark> landmarks;
  std::vector<PosedFrame> posed;
  TrackIndex landmark_of_track;
  TrackIndex reobservation_of_track;  ///< By the later of its two tracks.
  int keyframes_when_adjusted = 0;    ///< At the last global adjustment.

  /// 1 up to about a megapixel, and in proportion above: the unit of tolerances for errors of the model.
  double pixel_unit() const;
  /// The Cauchy loss's scale, and the distance within which an observation agrees with a pose, in pixels.
  double loss_scale() const;
  double inlier_distance() const;

  /// A keyframe's share of the budget that bounds memory and the cost of a global adjustment.
  std::size_t observations_per_keyframe() const;
  /// Whether a new track, among so many in its frame, gets a point. In a large map only a sample does.
  bool has_room_for(int track, std::size_t tracks_in_frame) const;

  CameraState camera_state(int keyframe) const;
  CameraState camera_state(const PosedFrame& frame) const;
  Vec3d centre(int keyframe) const;
  std::vector<int> keyframes_in_time_order() const;
  /// The points of these keyframes, each once, in rising order.
  std::vector<int> landmarks_seen_by(const std::vector<int>& viewers) const;
  void record_pose(int frame, int keyframe, const CameraState& placed);

  /// Whether parallax, not a prior, gives the point's depth.
  bool has_depth(const Landmark& point) const;
  /// The point's weight, lowered if it is much nearer than most. Its pull on a camera's position grows with
  /// the square of ρ, so a few near points could outvote all others, and what is near is often what moves.
  float bounded_weight(const Landmark& point) const;
  /// Only for a point with a depth.
  Vec3d position(const Landmark& point) const;
  solver::PosePoint pose_point(const Landmark& point) const;
  /// ρ times the point, in a camera's frame.
  Vec3d scaled_point(const Landmark& point, const SE3d& cam_from_world) const;
  /// The track's point, or null.
  const Landmark* find_landmark(int track) const {
    return landmark_of_track.contains(track) ? &landmarks[landmark_of_track[track]] : nullptr;
  }
  /// Null for an outlier too.
  const Landmark* find_inlier(int track) const {
    const Landmark* point = find_landmark(track);
    return point != nullptr && !point->is_outlier ? point : nullptr;
  }

  /// Adds a keyframe with these observations. A track that the map does not know gets a point at a typical
  /// depth, and a point whose depth is still vague is triangulated.
  int add_keyframe(int frame, const CameraState& placed, int neighbour, const Keypoints& keypoints);
  /// Adds the point and lists it in its keyframes and under its track.
  void add_landmark(Landmark point);
  void update_typical_rho(int keyframe);
};

}  // namespace lktrack::scene
