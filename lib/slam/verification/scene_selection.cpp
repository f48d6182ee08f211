#include "slam/verification/scene_selection.hpp"

#include <algorithm>

#include "math/statistics.hpp"
#include "slam/verification/footprint.hpp"
#include "slam/verification/still_tracks.hpp"

namespace lktrack::slam {
namespace {

Footprint footprint_in(const Candidate& shot, const std::function<bool(int track)>& is_member) {
  return footprint_of(shot.context(), shot.reconstruction().first_frame, shot.reconstruction().end_frame,
                      is_member);
}

/// The share of the main map's observations that belong to outliers.
double outlier_share(const Candidate& candidate) {
  if (candidate.main_map() == nullptr) return 0;
  double all = 1, outliers = 0;
  for (const Landmark& point : candidate.main_map()->map.landmarks) {
    const double count = point.is_reobservation() ? 0 : static_cast<double>(point.observations.size()) - 1;
    all += count;
    outliers += point.is_outlier ? count : 0;
  }
  return outliers / all;
}

double widest_turn(const FinishedMap& map) {
  double widest = 0;
  for (const FinalPose& pose : map.poses) {
    widest =
        std::max(widest, angle_between(pose.world_from_cam.rotation, map.poses[0].world_from_cam.rotation));
  }
  return widest;
}

/// How much more `rival` looks like the scene than `holder` does.
double margin_of(const Context& context, const Footprint& rival, const Footprint& holder) {
  context.log(
      "the rival motion covers {:.0f}% of the picture and {:.1f} borders in {:.0f}% of the frames, against "
      "{:.0f}% and {:.1f}",
      100 * rival.area, rival.borders, 100 * rival.presence, 100 * holder.area, holder.borders);
  return scene_score(rival) - scene_score(holder);
}

}  // namespace

void separate_still_tracks(Candidate& best) {
  const Context& context = best.context();
  const VerificationOptions& options = context.options.verification;
  const int first = best.reconstruction().first_frame, end = best.reconstruction().end_frame;
  if (!context.setup.turntable && !has_still_group(context, first, end)) return;
  Hypothesis without = best.hypothesis();
  without.excluded = find_still_tracks(context, first, end);
  const Footprint still = footprint_in(best, [&](int track) { return without.excludes(track); });
  if (!context.setup.turntable && still.presence == 0) return;
  Candidate flowing = best.solve_again(without, "without the tracks that stand still in the picture");
  if (context.setup.turntable) {
    best.reconstruction().findings.lacks_turning_object = flowing.main_map() == nullptr;
    if (flowing.main_map() != nullptr) best.replace_by(std::move(flowing));
    return;
  }
  // What only passes a still camera cannot pose the frames before and after.
  if (flowing.main_share() < options.min_rival_share * best.main_share() || flowing.main_map() == nullptr)
    return;
  const Footprint moving =
      footprint_in(best, [&](int track) { return !without.excludes(track) && flowing.is_inlier(track); });
  const double margin = margin_of(context, moving, still);
  Findings& findings = best.reconstruction().findings;
  findings.has_rival_motion = std::abs(margin) < options.clear_scene_margin;
  if (margin > 0) {
    findings.has_overlay = true;
    best.replace_by(std::move(flowing));
  } else {
    findings.has_turning_object = moving.presence > options.min_rival_share &&
                                  flowing.main_map()->map.translates &&
                                  widest_turn(*flowing.main_map()) > options.min_turntable_turn;
  }
}

void try_other_starts(Candidate& best) {
  const VerificationOptions& options = best.context().options.verification;
  const FinishedMap* main = best.main_map();
  if (main == nullptr || main->map.translates) return;
  const bool turns = std::ranges::any_of(
      main->poses, [](const FinalPose& pose) { return pose.motion != Motion::stationary; });
  const bool is_noisy = main->map.noise > options.suspect_tripod_noise * main->map.pixel_unit();
  if (!is_noisy && !(turns && outlier_share(best) > options.suspect_outlier_share)) return;
  Hypothesis eager = best.hypothesis();
  eager.options.initialization.error_quantile = options.eager_error_quantile;
  eager.options.initialization.parallax_quantile = options.eager_error_quantile;
  Candidate travelling = best.solve_again(std::move(eager), "with a start from the nearest tracks");
  // Only if the tripod's own inliers fit better has the camera moved, and not an object before it.
  if (travelling.main_share() >= best.main_share() * options.min_rival_share &&
      cost_ratio(travelling, best, [&](int track) { return best.is_inlier(track); }) <
          options.better_cost_ratio) {
    best.replace_by(std::move(travelling));
  }
}

void separate_sliding_object(Candidate& best) {
  const Context& context = best.context();
  const VerificationOptions& options = context.options.verification;
  if (context.setup.turntable || best.main_map() == nullptr || !best.main_map()->map.translates) return;
  const Map& map = best.main_map()->map;
  std::vector<double> nearness;
  for (const Landmark& point : map.landmarks) {
    if (!point.is_outlier && point.observations.size() > 2) nearness.push_back(std::abs(point.inverse_depth));
  }
  const double near = quantile(nearness, 1 - options.min_flowing_share);
  const auto under = [&](double share) {
    return static_cast<double>(
        std::ranges::count_if(nearness, [&](double rho) { return rho < share * near; }));
  };
  const double far = under(options.infinite_rho_share), between = under(options.near_rho_share) - far;
  if (far < options.suspect_outlier_share * static_cast<double>(nearness.size()) || 4 * between >= far)
    return;

  const auto is_near = [&](int track) {
    const Landmark* point = map.find_inlier(track);
    return point != nullptr && map.has_depth(*point) ? point->inverse_depth > options.near_rho_share * near
                                                     : best.fits().at(track).position.has_value();
  };
  const double margin = margin_of(
      context, footprint_in(best, [&](int track) { return best.is_inlier(track) && !is_near(track); }),
      footprint_in(best, is_near));
  best.reconstruction().findings.has_rival_motion |= std::abs(margin) < options.clear_scene_margin;
  if (margin < options.clear_scene_margin) return;
  Hypothesis without = best.hypothesis();
  without.excluded.resize(context.frames.track_count());
  for (const auto& [track, fit] : best.fits())
    without.excluded[track] = without.excludes(track) || is_near(track);
  Candidate background = best.solve_again(std::move(without), "without what slides before the background");
  if (background.main_share() >= options.min_whole_share * best.main_share())
    best.replace_by(std::move(background));
}

void weigh_second_motion(Candidate& best) {
  const Context& context = best.context();
  const VerificationOptions& options = context.options.verification;

  if (context.setup.turntable || outlier_share(best) < options.suspect_outlier_share) return;
  const auto is_left_over = [&](int track) {
    return !best.hypothesis().excludes(track) && best.fits().at(track).map >= 0 && !best.is_inlier(track);
  };
  const Footprint held = footprint_in(best, [&](int track) { return best.is_inlier(track); });
  if (scene_score(footprint_in(best, is_left_over)) < scene_score(held) - options.clear_scene_margin) return;

  Hypothesis rest = best.hypothesis();
  rest.excluded.assign(context.frames.track_count(), true);
  for (const auto& [track, fit] : best.fits()) rest.excluded[track] = !is_left_over(track);
  const Candidate rival = best.solve_again(rest, "from the tracks that did not fit");
  if (rival.main_map() == nullptr || rival.main_share() < options.min_rival_share * best.main_share()) return;
  // Tracks that are merely noisy leave their own solve noisy too.
  if (rival.main_map()->map.noise > options.max_rival_noise_ratio * best.main_map()->map.noise) return;
  const double margin = margin_of(
      context,
      footprint_in(best, [&](int track) { return rival.is_inlier(track) && !best.is_inlier(track); }),
      footprint_in(best, [&](int track) { return best.is_inlier(track) && !rival.is_inlier(track); }));
  best.reconstruction().findings.has_rival_motion |= std::abs(margin) < options.clear_scene_margin;
  if (margin <= 0) return;
  // The tracks that fit both motions come back.
  for (const auto& [track, fit] : rival.fits())
    rest.excluded[track] = best.hypothesis().excludes(track) || !fit.is_inlier;
  best.replace_by(best.solve_again(std::move(rest), "against the second motion"));
}

}  // namespace lktrack::slam
