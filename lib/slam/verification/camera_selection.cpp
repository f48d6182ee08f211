#include "slam/verification/camera_selection.hpp"

#include <algorithm>
#include <array>

#include "camera/projection.hpp"
#include "math/statistics.hpp"

namespace lktrack::slam {
namespace {

/// What fits neither pass, such as foliage, says nothing about the camera.
double inlier_cost_ratio(const Candidate& candidate, const Candidate& best) {
  const double ratio = cost_ratio(candidate, best, [&](int track) {
    return !best.hypothesis().excludes(track) && (best.is_inlier(track) || candidate.is_inlier(track));
  });
  best.context().log("that changes the cost by a factor of {:.2f}", ratio);
  return ratio;
}

bool keep_if_better(Candidate& best, Hypothesis other, std::string_view purpose, double max_cost_ratio) {
  Candidate candidate = best.solve_again(std::move(other), purpose);
  // A pass that breaks into pieces fits each of them better.
  const bool is_whole =
      candidate.main_share() >= best.context().options.verification.min_whole_share * best.main_share();
  if (inlier_cost_ratio(candidate, best) > max_cost_ratio || !is_whole) return false;
  best.replace_by(std::move(candidate));
  return true;
}

/// A field of view was turned into a focal length as for a pinhole. Through a lens that distorts, the same
/// angle means another focal length. Both readings are in use, so the footage chooses between them.
void reread_field_of_view(Candidate& best) {
  Hypothesis other = best.hypothesis();
  const std::optional<double> degrees = other.setup.field_of_view;
  if (!degrees || other.setup.zoom || best.main_map() == nullptr) return;
  const Camera& lens = best.main_map()->map.camera;
  const double edge = distort(lens, {std::tan(to_radians(*degrees) / 2), 0}).point[0];
  const double change = lens.width / 2.0 / edge / lens.fx - 1;
  if (std::abs(change) < other.options.verification.min_focal_change || std::abs(change) > 1) return;
  other.setup.refine = true;
  other.setup.camera = with_focal(other.setup.camera, lens.fx * (1 + change));
  other.options.calibration.focal_prior_share = std::abs(change);
  keep_if_better(best, std::move(other), "with the field of view measured through the distortion", 1);
}

/// A solve can bend so far around a wrong calibration that the trouble shows only in other ways.
bool shows_trouble(const Candidate& best) {
  const VerificationOptions& options = best.context().options.verification;
  const FinishedMap* main = best.main_map();
  if (main == nullptr) return false;
  return best.outlier_share() > 2 * options.suspect_outlier_share ||
         std::ranges::any_of(main->trials, [&](const StretchTrials& each) {
           return std::ranges::any_of(
               std::array{each.lens, each.squeeze, each.stretch, each.zoom, each.shift},
               [&](const ModelTrial& trial) { return shows_fault(options, trial); });
         });
}

/// Finds out whether refining would help, and leaves the solve as the user asked for it.
void question_calibration(Candidate& best) {
  const VerificationOptions& options = best.context().options.verification;
  if (!shows_trouble(best)) return;
  bool& is_contradicted = best.reconstruction().findings.contradicts_calibration;
  is_contradicted = shows_fault(options, strongest(*best.main_map(), &StretchTrials::lens));
  if (is_contradicted) return;
  Hypothesis other = best.hypothesis();
  other.setup.refine = true;
  is_contradicted = inlier_cost_ratio(best.solve_again(std::move(other), "to test the calibration"), best) <
                    options.richer_cost_ratio;
}

void refine_calibration(Candidate& best) {
  const VerificationOptions& options = best.context().options.verification;
  const FinishedMap* main = best.main_map();
  const bool fits = main != nullptr && best.main_share() > options.min_whole_share && !shows_trouble(best) &&
                    std::max(strongest(*main, &StretchTrials::lens).gain,
                             strongest(*main, &StretchTrials::squeeze).gain) < options.min_gain;
  if (fits) return;
  Hypothesis other = best.hypothesis();
  other.setup.refine = true;
  keep_if_better(best, other, "with the calibration as a start", 1);
  // Numbers from another size or crop can be too far off to start from. Their principal point gives them
  // away.
  const Camera& given = other.setup.camera;
  if (std::hypot(given.cx / given.width - 0.5, given.cy / given.height - 0.5) < options.far_off_centre)
    return;
  other.setup.camera = usual_camera(given.width, given.height, given.fy / given.fx);
  other.setup.known = KnownIntrinsics::none;
  keep_if_better(best, std::move(other), "without the calibration", 1);
}

bool is_loosely_held(const VerificationOptions& options, const FinishedMap& map) {
  return std::ranges::any_of(
      map.trials, [&](const StretchTrials& each) { return each.spread.share > options.tolerated_share; });
}

/// With another fault in sight, a pass with a zoom would only soak that up.
bool may_hide_zoom(const VerificationOptions& options, const FinishedMap& map) {
  const ModelTrial zoom = strongest(map, &StretchTrials::zoom);
  return zoom.gain > options.min_hidden_zoom_gain && zoom.size > options.min_hidden_zoom &&
         zoom.path.share > options.tolerated_share && !is_loosely_held(options, map) &&
         !shows_fault(options, strongest(map, &StretchTrials::shift)) &&
         !shows_fault(options, strongest(map, &StretchTrials::stretch));
}

/// Whether the camera travels along its axis, to or from points that all lie at one depth.
bool approaches_a_wall(const VerificationOptions& options, const Map& map) {
  const std::vector<int> order = map.keyframes_in_time_order();
  double along = 0, across = 0;
  for (std::size_t i = 1; i < order.size(); ++i) {
    const Vec3d step = map.keyframes[order[i - 1]].cam_from_world * map.centre(order[i]);
    along += std::abs(step[2]);
    across += std::hypot(step[0], step[1]);
  }
  if (along < across) return false;
  const Keyframe& middle = map.keyframes[order[order.size() / 2]];
  std::vector<double> rhos;
  for (const int index : middle.landmarks) {
    const Landmark& point = map.landmarks[index];
    if (!point.is_outlier && map.has_depth(point))
      rhos.push_back(point.inverse_depth / map.scaled_point(point, middle.cam_from_world)[2]);
  }
  return !rhos.empty() && quantile(rhos, 0.85) < options.flat_depth_ratio * quantile(rhos, 0.15);
}

/// A zoom on a tripod gives the same tracks as travel towards a wall, and is by far the more common.
void try_zoom_on_tripod(Candidate& best) {
  const VerificationOptions& options = best.context().options.verification;
  const FinishedMap* main = best.main_map();
  if (main == nullptr || !main->map.translates || best.context().setup.turntable) return;
  const bool is_loose_zoom = best.hypothesis().setup.zoom && is_loosely_held(options, *main);
  // A focal length that the user gave says that there is no zoom.
  const bool may_zoom = best.context().setup.known == KnownIntrinsics::none || best.hypothesis().setup.zoom;
  if (!is_loose_zoom && !(may_zoom && approaches_a_wall(options, main->map))) return;
  Hypothesis other = best.hypothesis();
  other.setup.zoom = true;
  other.options.initialization.rotation_suffices = HUGE_VAL;
  Candidate tripod = best.solve_again(std::move(other), "with a zoom in place of travel");
  const auto fits_both = [&](int track) { return best.is_inlier(track) && tripod.is_inlier(track); };
  if (tripod.main_share() >= options.min_whole_share * best.main_share() &&
      tripod.outlier_share() < best.outlier_share() + options.suspect_outlier_share / 3 &&
      cost_ratio(best, tripod, fits_both) > options.richer_cost_ratio) {
    best.replace_by(std::move(tripod));
  }
}

struct Extension {
  ModelTrial StretchTrials::*trial;
  bool CameraSetup::*flag;
  std::string_view purpose;
};

}  // namespace

void select_camera_model(Candidate& best) {
  const Context& context = best.context();
  if (is_spherical(context.setup.camera)) return;
  reread_field_of_view(best);
  if (context.setup.known != KnownIntrinsics::none)
    context.setup.refine ? refine_calibration(best) : question_calibration(best);
  extend_camera_model(best);
}

void extend_camera_model(Candidate& best) {
  const Context& context = best.context();
  const VerificationOptions& options = context.options.verification;
  if (context.setup.known != KnownIntrinsics::none && !context.setup.refine) return;

  std::vector<Extension> untried = {
      {&StretchTrials::zoom, &CameraSetup::zoom, "with a zoom"},
      {&StretchTrials::squeeze, &CameraSetup::estimates_aspect, "with a squeeze"}};
  std::erase_if(untried, [&](const Extension& extension) { return best.hypothesis().setup.*extension.flag; });
  while (!untried.empty() && best.main_map() != nullptr) {
    const auto trial_of = [&](const Extension& extension) {
      return strongest(*best.main_map(), extension.trial);
    };
    const auto next =
        std::ranges::max_element(untried, {}, [&](const Extension& each) { return trial_of(each).gain; });
    const Extension extension = *next;
    untried.erase(next);
    const ModelTrial trial = trial_of(extension);
    // A zoom soaks up part of a fault that no pass can mend, and would then hide it.
    const double rival_gain = std::max(strongest(*best.main_map(), &StretchTrials::shift).gain,
                                       strongest(*best.main_map(), &StretchTrials::stretch).gain);
    const bool is_clear = trial.gain >= std::max(options.min_gain_to_try, rival_gain / 2) &&
                          std::abs(trial.size) >= options.min_focal_change;
    if (!is_clear && !(extension.trial == &StretchTrials::zoom && may_hide_zoom(options, *best.main_map())))
      continue;
    Hypothesis other = best.hypothesis();
    other.setup.*extension.flag = true;
    other.setup.refine = other.setup.known != KnownIntrinsics::none;
    if (extension.trial == &StretchTrials::squeeze) other.setup.camera.fy *= std::exp(trial.size);
    // Where the plainer model would be doubtful for this very fault, a smaller gain is enough.
    const bool is_needed = shows_fault(options, trial) && trial.gain > 2 * rival_gain;
    keep_if_better(best, std::move(other), extension.purpose,
                   is_needed ? options.better_cost_ratio : options.richer_cost_ratio);
  }
  try_zoom_on_tripod(best);
}

}  // namespace lktrack::slam
