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

double widest_turn(const FinishedMap& map) {
  double widest = 0;
  for (const FinalPose& pose : map.poses) {
    widest =
        std::max(widest, angle_between(pose.world_from_cam.rotation, map.poses[0].world_from_cam.rotation));
  }
  return widest;
}

/// The inverse depths of the main map's longer tracks.
std::vector<double> inverse_depths(const Candidate& candidate) {
  std::vector<double> rhos;
  if (candidate.main_map() == nullptr || !candidate.main_map()->map.translates) return rhos;
  for (const Landmark& point : candidate.main_map()->map.landmarks) {
    if (!point.is_outlier && point.observations.size() > 2) rhos.push_back(std::abs(point.inverse_depth));
  }
  return rhos;
}

/// Whether these lie at about one distance, as the points of an object do. A solve against a flat object can
/// take in some of the scene as near points, so it is enough that the middle half lies within a narrow band.
bool is_shallow(const VerificationOptions& options, const std::vector<double>& rhos) {
  return !rhos.empty() && (quantile(rhos, 0.85) < options.shallow_depth_ratio * quantile(rhos, 0.15) ||
                           quantile(rhos, 0.75) < options.shallow_quartile_ratio * quantile(rhos, 0.25));
}

double culled_share(const Map& map) {
  return static_cast<double>(std::ranges::count(map.landmarks, true, &Landmark::is_outlier)) /
         static_cast<double>(map.landmarks.size());
}

/// The tracks of one rigid motion.
struct MotionGroup {
  Footprint footprint;
  bool is_shallow = false;
};

/// How much more `rival` looks like the scene than `holder` does. However large, a shallow body with the
/// other motion on both sides of it is an object.
double margin_of(const Context& context, const MotionGroup& rival, const MotionGroup& holder) {
  const Footprint &a = rival.footprint, &b = holder.footprint;
  context.log(
      "the rival motion covers {:.0f}% of the picture and {:.1f} borders in {:.0f}% of the frames, against "
      "{:.0f}% and {:.1f}",
      100 * a.area, a.borders, 100 * a.presence, 100 * b.area, b.borders);
  const bool holder_is_object = holder.is_shallow && flanks(a, b),
             rival_is_object = rival.is_shallow && flanks(b, a);
  if (holder_is_object != rival_is_object) return holder_is_object ? 1 : -1;
  return scene_score(a) - scene_score(b);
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
  // Tracks that only drift are no rival: they fit a still camera too.
  const Footprint moving = footprint_in(best, [&](int track) {
    return flowing.is_inlier(track) && flowing.fits().at(track).reach > 2 * options.max_still_reach;
  });
  const double margin = margin_of(context, {moving, is_shallow(options, inverse_depths(flowing))}, {still});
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
  const double noise = main->map.noise / main->map.pixel_unit();
  const bool is_noisy = noise > options.suspect_tripod_noise;
  const bool is_suspect = is_noisy || (turns && best.outlier_share() > options.suspect_outlier_share);
  if (!is_suspect && !(turns && noise > options.suspect_turning_noise)) return;
  Hypothesis eager = best.hypothesis();
  eager.options.initialization.error_quantile = options.eager_error_quantile;
  eager.options.initialization.parallax_quantile = options.eager_error_quantile;
  eager.options.initialization.parallax_over_noise = options.eager_parallax_over_noise;
  Candidate travelling = best.solve_again(std::move(eager), "with a start from the nearest tracks");
  // Only if the tripod's own inliers fit better has the camera moved, and not an object before it.
  if (travelling.main_share() >= best.main_share() * options.min_rival_share &&
      cost_ratio(travelling, best, [&](int track) { return best.is_inlier(track); }) <
          (is_suspect ? options.better_cost_ratio : options.richer_cost_ratio)) {
    best.replace_by(std::move(travelling));
  }
}

void separate_sliding_object(Candidate& best) {
  const Context& context = best.context();
  const VerificationOptions& options = context.options.verification;
  if (context.setup.turntable || best.main_map() == nullptr || !best.main_map()->map.translates) return;
  const Map& map = best.main_map()->map;
  std::vector<double> nearness = inverse_depths(best);
  const double near = quantile(nearness, 0.9);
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
  std::erase_if(nearness, [&](double rho) { return rho < options.near_rho_share * near; });
  const double margin = margin_of(
      context, {footprint_in(best, [&](int track) { return best.is_inlier(track) && !is_near(track); })},
      {footprint_in(best, is_near), is_shallow(options, nearness)});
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

  const bool holds_an_object = is_shallow(options, inverse_depths(best));
  // What passes beside an object has short tracks, so there it is the tracks that count.
  if (context.setup.turntable || best.main_map() == nullptr ||
      std::max(best.outlier_share(), holds_an_object ? 3 * culled_share(best.main_map()->map) : 0) <
          options.suspect_outlier_share)
    return;
  const auto is_left_over = [&](int track) {
    return !best.hypothesis().excludes(track) && best.fits().at(track).map >= 0 && !best.is_inlier(track);
  };
  // A short track fits any motion.
  const Footprint held = footprint_in(best, [&](int track) {
    return best.is_inlier(track) &&
           best.fits().at(track).observations >= context.options.finalize.min_moving_observations;
  });
  const Footprint left_over = footprint_in(best, is_left_over);
  // Tracks at the rim of a poorly modelled lens also flank the rest, but they miss narrowly.
  const double wide_miss = options.wide_miss_sigmas * best.main_map()->map.noise;
  const Footprint beside = footprint_in(
      best, [&](int track) { return is_left_over(track) && best.fits().at(track).rmse > wide_miss; });
  const bool is_flanked = holds_an_object && flanks(beside, held);
  const bool may_hide_scene =
      is_flanked || (holds_an_object && beside.presence > options.min_beside_presence && beside.borders >= 1);
  if (!may_hide_scene && scene_score(left_over) < scene_score(held) - options.clear_scene_margin) return;
  // Even if the rest proves too little to solve, this pass has probably followed an object.
  const bool had_rival = best.reconstruction().findings.has_rival_motion;
  // A lens zooms the whole picture. A zoom that leaves this much of it over may be an object's approach.
  const bool has_partial_zoom =
      best.hypothesis().setup.zoom && !context.setup.zoom && best.main_map()->map.translates;
  best.reconstruction().findings.has_rival_motion |= is_flanked || has_partial_zoom;

  Hypothesis rest = best.hypothesis();
  rest.excluded.assign(context.frames.track_count(), true);
  for (const auto& [track, fit] : best.fits()) rest.excluded[track] = !is_left_over(track);
  const Candidate rival = best.solve_again(rest, "from the tracks that did not fit");
  if (rival.main_map() == nullptr) return;
  // Tracks that are merely noisy leave their own solve noisy too.
  if (rival.main_map()->map.noise > options.max_rival_noise_ratio * best.main_map()->map.noise) return;
  if (rival.main_share() < options.min_rival_share * best.main_share()) {
    best.reconstruction().findings.has_rival_motion |=
        may_hide_scene && rival.main_share() > options.min_beside_presence;
    return;
  }
  const MotionGroup second{
      footprint_in(best, [&](int track) { return rival.is_inlier(track) && !best.is_inlier(track); }),
      is_shallow(options, inverse_depths(rival))};
  const MotionGroup first{
      footprint_in(best, [&](int track) { return best.is_inlier(track) && !rival.is_inlier(track); }),
      holds_an_object};
  const double margin = margin_of(context, second, first);
  // Size alone does not decide, since a vehicle can hide most of the scene.
  const Footprint &winner = (margin > 0 ? second : first).footprint,
                  &loser = (margin > 0 ? first : second).footprint;
  const bool wins_by_size =
      winner.borders < loser.borders + options.clear_border_margin && !flanks(winner, loser);
  best.reconstruction().findings.has_rival_motion = had_rival || wins_by_size ||
                                                    (may_hide_scene && margin <= 0) ||
                                                    std::abs(margin) < options.clear_scene_margin;
  if (margin <= 0) return;
  // The tracks that fit both motions come back.
  for (const auto& [track, fit] : rival.fits())
    rest.excluded[track] = best.hypothesis().excludes(track) || !fit.is_inlier;
  best.replace_by(best.solve_again(std::move(rest), "against the second motion"));
}

}  // namespace lktrack::slam
