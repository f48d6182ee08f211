#include "slam/verification/camera_selection.hpp"

#include <algorithm>
#include <array>

#include "camera/projection.hpp"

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
  if (inlier_cost_ratio(candidate, best) > max_cost_ratio) return false;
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

struct Extension {
  ModelTrial StretchTrials::*trial;
  bool CameraSetup::*flag;
  std::string_view purpose;
};

}  // namespace

void select_camera_model(Candidate& best) {
  const Context& context = best.context();
  const VerificationOptions& options = context.options.verification;
  reread_field_of_view(best);
  if (context.setup.known != KnownIntrinsics::none) {
    if (!context.setup.refine) return question_calibration(best);
    refine_calibration(best);
  }
  std::vector<Extension> untried = {
      {&StretchTrials::zoom, &CameraSetup::zoom, "with a zoom"},
      {&StretchTrials::squeeze, &CameraSetup::estimates_aspect, "with a squeeze"}};
  std::erase_if(untried, [&](const Extension& extension) { return context.setup.*extension.flag; });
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
    if (trial.gain < std::max(options.min_gain_to_try, rival_gain / 2) ||
        std::abs(trial.size) < options.min_focal_change)
      continue;
    Hypothesis other = best.hypothesis();
    other.setup.*extension.flag = true;
    other.setup.refine = other.setup.known != KnownIntrinsics::none;
    if (extension.trial == &StretchTrials::squeeze) other.setup.camera.fy *= std::exp(trial.size);
    keep_if_better(best, std::move(other), extension.purpose, options.richer_cost_ratio);
  }
}

}  // namespace lktrack::slam
