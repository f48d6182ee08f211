#include "slam/loop_closing/loop_correction.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "camera/projection.hpp"
#include "geometry/pose_graph.hpp"
#include "math/statistics.hpp"
#include "slam/calibration/self_calibration.hpp"
#include "slam/loop_closing/reobservations.hpp"
#include "slam/mapping/map_editing.hpp"

namespace lktrack::slam {
namespace {

/// The keyframe's camera, in its own map's unit of length, from the world of the map that recognised it.
/// The scale is the ratio of the depths that the two maps give to the same corners.
std::optional<Sim3d> similarity_from(const Context& context, const Map& map, int keyframe, const Map& other,
                                     const Recognition& found) {
  std::vector<double> ratios;
  for (const LandmarkMatch& match : found.matches) {
    const Landmark* own = map.find_landmark(match.keypoint->track);
    if (own == nullptr || own->is_outlier || !map.has_depth(*own) || !other.has_depth(*match.point)) continue;
    const double own_rho =
        own->inverse_depth / map.scaled_point(*own, map.keyframes[keyframe].cam_from_world)[2];
    const double other_rho =
        match.point->inverse_depth / other.scaled_point(*match.point, found.state.cam_from_world)[2];
    if (own_rho > 0.2 * map.keyframes[keyframe].typical_rho && other_rho > 0)
      ratios.push_back(other_rho / own_rho);
  }
  if (map.translates && ratios.size() < context.options.loop_closing.min_depth_ratios) return {};
  return Sim3d{{}, {}, median(ratios, 1)} * Sim3d::from(found.state.cam_from_world);
}

/// A turn in radians plus a move in typical depths.
double change_between(const SE3d& a, const SE3d& b, double rho) {
  return angle_between(a.rotation, b.rotation) + norm(centre_of(a) - centre_of(b)) * rho;
}

/// For each keyframe, how far the map may have drifted between it and `keyframe`, as change_between measures.
std::vector<double> possible_drift(const Context& context, const Map& map, int keyframe) {
  const std::vector<int> order = map.keyframes_in_time_order();
  std::vector<double> drift(order.size());
  const double share =
      std::clamp(context.options.loop_closing.drift_per_noise * map.noise / map.camera.fx, 0.05, 0.3);
  for (std::size_t i = 1; i < order.size(); ++i) {
    const Keyframe &from = map.keyframes[order[i - 1]], &to = map.keyframes[order[i]];
    drift[order[i]] =
        drift[order[i - 1]] + share * change_between(from.cam_from_world, to.cam_from_world, to.typical_rho);
  }
  const double here = drift[keyframe];
  for (double& value : drift) value = std::abs(value - here);
  return drift;
}

/// Repeated texture asks for a correction as large as the way travelled. Drift is a small share of it.
bool is_within_drift(const Context& context, const Map& map, int keyframe, const Recognition& found) {
  return change_between(map.keyframes[keyframe].cam_from_world, found.state.cam_from_world,
                        map.keyframes[found.keyframe].typical_rho) <
         possible_drift(context, map, keyframe)[found.keyframe];
}

/// Edges that hold the map as it is: along the path, and wherever reobservations join two parts of it.
std::vector<geometry::PoseGraphEdge> present_edges(const Context& context, const Map& map) {
  std::vector<geometry::PoseGraphEdge> edges;
  const auto join = [&](int a, int b) {
    edges.push_back({a, b,
                     Sim3d::from(map.keyframes[a].cam_from_world * inverse(map.keyframes[b].cam_from_world)),
                     map.keyframes[a].typical_rho});
  };
  const std::vector<int> order = map.keyframes_in_time_order();
  for (std::size_t i = 1; i < order.size(); ++i) join(order[i], order[i - 1]);
  std::map<std::pair<int, int>, int> reobservations;
  for (const Landmark& point : map.landmarks) {
    if (point.is_reobservation() && !point.is_outlier)
      ++reobservations[{point.observations.back().frame, point.anchor}];
  }
  for (const auto& [ends, count] : reobservations) {
    if (count >= context.options.loop_closing.min_reobservations_for_edge) join(ends.first, ends.second);
  }
  return edges;
}

/// Whether most of the reobservations from this landmark on, and all else, fit after an adjustment.
bool still_fits(const Context& context, const Map& map, std::size_t first_reobservation,
                double noise_before) {
  const auto fitting = std::count_if(map.landmarks.begin() + static_cast<std::ptrdiff_t>(first_reobservation),
                                     map.landmarks.end(),
                                     [](const Landmark& reobservation) { return !reobservation.is_outlier; });
  return 2 * static_cast<std::size_t>(fitting) > map.landmarks.size() - first_reobservation &&
         map.noise < context.options.loop_closing.max_noise_growth * noise_before;
}

/// Joins the pairs, adjusts the whole map, and tells whether it still fits.
bool holds_together(const Context& context, Map& map, const std::vector<TrackPair>& pairs,
                    double noise_before) {
  const std::size_t first_reobservation = map.landmarks.size();
  add_reobservations(context, map, pairs);
  adjust_all(context, map,
             {.iterations = 5,
              .min_loss_scale = 2 * map.pixel_unit(),
              .intrinsics = intrinsics_while_mapping(context, map)});
  return still_fits(context, map, first_reobservation, noise_before);
}

/// A map is thinned when it has doubled since its last adjustment, which one that keeps being joined never
/// has.
void thin_past_budget(const Context& context, Map& map, int newest) {
  std::size_t observations = 0;
  for (const Keyframe& keyframe : map.keyframes) observations += keyframe.landmarks.size();
  if (observations > context.options.mapping.observation_budget) cull_landmarks(context, map, newest);
}

}  // namespace

void keep_loop_candidates(const Context& context, const Map& map, int keyframe,
                          std::vector<bool>& is_candidate) {
  const std::vector<double> drift = possible_drift(context, map, keyframe);
  for (std::size_t k = 0; k < drift.size(); ++k) {
    if (!is_candidate[k]) continue;
    is_candidate[k] = view_change(map.keyframes[k], map.keyframes[keyframe].cam_from_world) <
                      context.options.loop_closing.max_view_change + drift[k];
  }
}

bool mend_slip(const Context& context, Map& map, int keyframe, const Recognition& found) {
  if (!is_within_drift(context, map, keyframe, found)) return false;
  std::vector<int> window(std::min<std::size_t>(context.options.mapping.window_size, keyframe + 1));
  std::iota(window.begin(), window.end(), keyframe + 1 - static_cast<int>(window.size()));
  Map mended = map;
  add_reobservations(context, mended, track_pairs(found.matches));
  LocalAdjuster(context).adjust(mended, window, {.iterations = 8, .min_loss_scale = 2 * map.pixel_unit()});
  if (!still_fits(context, mended, map.landmarks.size(), map.noise)) return false;
  map = std::move(mended);
  return true;
}

bool close_loop(const Context& context, Map& map, int keyframe, const Recognition& found) {
  const std::optional<Sim3d> corrected = similarity_from(context, map, keyframe, map, found);
  if (!corrected || !is_within_drift(context, map, keyframe, found)) return false;
  Map closed = map;
  const double noise_before = overall_noise(context, map);
  std::vector<Sim3d> poses;
  poses.reserve(map.keyframes.size());
  for (const Keyframe& each : map.keyframes) poses.push_back(Sim3d::from(each.cam_from_world));
  std::vector<geometry::PoseGraphEdge> edges = present_edges(context, map);
  // Several times over, so that the loop closes whole and the path takes up all of the error.
  edges.insert(edges.end(), 20,
               {keyframe, found.keyframe, *corrected * inverse(poses[found.keyframe]),
                map.keyframes[keyframe].typical_rho});
  geometry::optimise_pose_graph(poses, edges, found.keyframe);
  move_keyframes(closed, poses);
  if (!holds_together(context, closed, track_pairs(found.matches), noise_before)) return false;
  map = std::move(closed);
  thin_past_budget(context, map, keyframe);
  return true;
}

bool merge_maps(const Context& context, Map& map, int keyframe, const Map& other, const Recognition& found) {
  const std::optional<Sim3d> cam_from_other = similarity_from(context, map, keyframe, other, found);
  if (!cam_from_other || map.translates != other.translates) return false;
  Map merged = map;
  const double noise_before = std::max(overall_noise(context, map), overall_noise(context, other));
  absorb(merged, other, inverse(Sim3d::from(map.keyframes[keyframe].cam_from_world)) * *cam_from_other);
  if (other.keyframes.size() > map.keyframes.size() && !context.setup.zoom) {
    merged.camera = other.camera;
    merged.readout = other.readout;
  }
  if (!holds_together(context, merged, track_pairs(found.matches), noise_before)) return false;
  map = std::move(merged);
  thin_past_budget(context, map, keyframe);
  return true;
}

}  // namespace lktrack::slam
