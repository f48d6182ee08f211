#include "slam/frontend/pose_tracker.hpp"

#include <algorithm>

#include "camera/projection.hpp"
#include "slam/calibration/self_calibration.hpp"
#include "slam/frontend/parallax.hpp"
#include "slam/loop_closing/reobservations.hpp"
#include "slam/mapping/keyframe_insertion.hpp"
#include "slam/mapping/map_editing.hpp"

namespace lktrack::slam {
namespace {

double overlap(const Keypoints& a, const Keypoints& b) {
  return count_shared_tracks(a, b) / static_cast<double>(std::max({a.size(), b.size(), std::size_t{1}}));
}

}  // namespace

PoseTracker::PoseTracker(const Context& context, Map& map, LocalAdjuster& adjuster,
                         std::vector<int> keyframes, KeyframeHook on_keyframe)
    : context_(context),
      map_(map),
      adjuster_(adjuster),
      on_keyframe_(std::move(on_keyframe)),
      recent_(std::move(keyframes)) {
  last_ = {map_.keyframes[recent_.back()].frame, recent_.back(), {}, 1};
  in_keyframe_ = context_.keypoints(last_.frame);
}

CameraState PoseTracker::predict(int frame) const {
  CameraState guess = map_.camera_state(last_);
  if (!before_last_ || std::abs(frame - last_.frame) > 1) return guess;
  const SE3d step = guess.cam_from_world * inverse(map_.camera_state(*before_last_).cam_from_world);
  guess.cam_from_world =
      SE3d::exp(log(step) / static_cast<double>(std::abs(last_.frame - before_last_->frame))) *
      guess.cam_from_world;
  return guess;
}

std::optional<Localised> PoseTracker::localise(int frame, const Keypoints& keypoints) const {
  const Localised found = localise_near(context_, map_, match_by_track(context_, map_, keypoints),
                                        predict(frame), map_.camera_state(last_));
  if (is_trustworthy(context_, map_, found.fit, found.tried)) return found;
  context_.log_at(frame, "no pose: {} of {} landmarks agree, among {} tracks", found.fit.inliers, found.tried,
                  keypoints.size());
  return {};
}

bool PoseTracker::needs_keyframe(const CameraState& state, const Keypoints& keypoints) const {
  const FrontendOptions& options = context_.options.frontend;
  const int newest = recent_.back();
  const double moved = norm(centre_of(state.cam_from_world) - map_.centre(newest));

  const double baseline = is_in_known_place_ ? 2 * options.keyframe_baseline : options.keyframe_baseline;
  return overlap(in_keyframe_, keypoints) <
             (is_in_known_place_ ? options.known_place_overlap : options.keyframe_overlap) ||
         last_.frame == map_.keyframes[recent_.front()].frame ||
         moved * map_.keyframes[newest].typical_rho > baseline ||
         std::abs(state.focal / map_.camera_state(newest).focal - 1) > options.keyframe_zoom;
}

bool PoseTracker::needs_adjusted_map(const std::optional<Localised>& found,
                                     const Keypoints& keypoints) const {
  const FrontendOptions& options = context_.options.frontend;
  return !found || found->fit.inliers < options.inliers_to_overlap ||
         found->fit.inliers < options.search_below_share * found->tried ||
         needs_keyframe(found->state, keypoints);
}

bool PoseTracker::track(int frame) {
  const Keypoints keypoints = context_.keypoints(frame);
  if (overlap(in_keyframe_, keypoints) < context_.options.frontend.weak_overlap) finish();
  std::optional<Localised> found = localise(frame, keypoints);
  if (adjuster_.is_busy() && needs_adjusted_map(found, keypoints)) {
    adjuster_.settle();
    found = localise(frame, keypoints);
  }
  if (!found && !is_at_keyframe()) {
    finish();
    found = localise(frame, keypoints);
  }
  ++(found ? context_.stats.frontend.frames_posed : context_.stats.frontend.frames_failed);
  if (!found) return false;
  map_.record_pose(frame, recent_.back(), found->state);
  before_last_ = last_;
  last_ = map_.posed.back();
  if (needs_keyframe(found->state, keypoints)) add_keyframe(keypoints);
  return true;
}

void PoseTracker::finish() {
  if (!is_at_keyframe()) add_keyframe(context_.keypoints(last_.frame));
  adjuster_.settle();
}

/// The new keyframe joins its predecessor's nodal group if it shows no parallax against any of that
/// nodal group's keyframes in the window that share enough tracks to tell.
void PoseTracker::assign_nodal_group(int keyframe, const Keypoints& keypoints) {
  const int nodal_group = map_.keyframes[recent_.back()].nodal_group;
  const double focal = map_.camera_state(keyframe).focal;
  for (auto other = recent_.rbegin();
       other != recent_.rend() && map_.keyframes[*other].nodal_group == nodal_group; ++other) {
    const Keypoints there = context_.keypoints(map_.keyframes[*other].frame);
    if (other != recent_.rbegin() && overlap(there, keypoints) < 0.25) break;
    if (parallax_quantile(map_, there, map_.camera_state(*other).focal, keypoints, focal,
                          context_.options.initialization.parallax_quantile) >
        context_.options.frontend.nodal_parallax * map_.noise)
      return;
  }
  map_.keyframes[keyframe].nodal_group = nodal_group;
}

void PoseTracker::add_keyframe(const Keypoints& keypoints) {
  adjuster_.settle();
  // Going backwards from a start, the tracker passes the start's first keyframe.
  const auto known = std::find_if(recent_.begin(), recent_.end(),
                                  [&](int k) { return map_.keyframes[k].frame == last_.frame; });
  if (known != recent_.end()) {
    std::rotate(known, known + 1, recent_.end());
    last_ = {last_.frame, recent_.back(), {}, 1};
    in_keyframe_ = keypoints;
    is_in_known_place_ = on_keyframe_(last_.keyframe);
    return;
  }
  const int keyframe =
      insert_keyframe(context_, map_, last_.frame, map_.camera_state(last_), recent_.back(), keypoints);
  if (map_.translates) assign_nodal_group(keyframe, keypoints);
  last_ = {last_.frame, keyframe, {}, 1};
  map_.posed.push_back(last_);
  in_keyframe_ = keypoints;
  recent_.push_back(keyframe);
  if (recent_.size() > context_.options.mapping.window_size) recent_.erase(recent_.begin());
  extend_reobservations(context_, map_, keyframe);

  const AdjustOptions local{.iterations = 4,
                            .tolerance = 5e-3,
                            .min_loss_scale = 0.5 * map_.pixel_unit(),
                            .single_precision = true};
  if (is_due_for_adjustment(context_, map_)) {
    cull_landmarks(context_, map_, keyframe);
    adjust_grown_map(context_, map_);
  } else if (map_.keyframes.size() < context_.options.frontend.keyframes_to_overlap) {
    adjuster_.adjust(map_, recent_, local);
  } else {
    adjuster_.start(map_, recent_, local);
  }
  ++context_.stats.frontend.keyframes;
  context_.log_at(last_.frame, "keyframe {} sees {} landmarks, and the noise is {:.2f} px", keyframe,
                  map_.keyframes[keyframe].landmarks.size(), map_.noise);
  is_in_known_place_ = on_keyframe_(keyframe);
}

}  // namespace lktrack::slam
