#include "slam/calibration/self_calibration.hpp"

#include "camera/projection.hpp"
#include "math/statistics.hpp"
#include "slam/calibration/intrinsics_prior.hpp"

namespace lktrack::slam {
namespace {

/// The fisheye camera that bends rays most like `camera`, by least squares along a half diagonal.
Camera as_fisheye(const Camera& camera) {
  Mat2d normal = 1e-9 * Mat2d::identity();
  Vec2d right, k;
  for (int step = 1; step <= 18; ++step) {
    const Vec2d offset = Vec2d{camera.cx, camera.cy} * (step / 20.0);
    Vec3d ray;
    if (!unproject(camera, Vec2d{camera.cx, camera.cy} + offset, ray)) break;
    const double theta = std::atan(std::hypot(ray[0], ray[1]));
    const Vec2d terms{std::pow(theta, 3), std::pow(theta, 5)};
    normal += terms * transpose(terms);
    right += terms * (std::hypot(offset[0] / camera.fx, offset[1] / camera.fy) - theta);
  }
  solve_positive_definite(normal, right, k);
  return {CameraModel::fisheye, camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy,
          {k[0], k[1]}};
}

/// Takes the fisheye model if it fits clearly better. Both have two coefficients, so costs compare fairly.
void choose_lens_model(const Context& context, Map& map, FreeMask free) {
  const CalibrationOptions& options = context.options.calibration;
  if ((free & distortion_mask) == 0 || map.camera.model != CameraModel::opencv ||
      map.camera.distortion[0] > options.wide_k1)
    return;
  const AdjustOptions trial{.iterations = 6, .intrinsics = free, .reweigh = false};
  ++context.stats.calibration.fisheye_trials;
  Map fisheye = map;
  fisheye.camera = as_fisheye(map.camera);
  if (adjust_all(context, fisheye, trial).cost <
      options.fisheye_cost_share * adjust_all(context, map, trial).cost) {
    ++context.stats.calibration.fisheye_choices;
    context.log("the fisheye model fits better than the radial one");
    map = std::move(fisheye);
  }
}

/// The free intrinsics that the clip has shown. The principal point and the readout time must also differ
/// clearly from their priors: most cameras have just those values, and a free parameter soaks up other
/// errors.
FreeMask determined_intrinsics(const Context& context, const Map& map, FreeMask free,
                               const IntrinsicVector& sigma) {
  const CalibrationOptions& options = context.options.calibration;
  const IntrinsicVector change = intrinsic_values(map.camera, map.readout) - prior_intrinsics(context, map);
  const IntrinsicVector prior = prior_sigma(context);
  const auto is_clear = [&](int i) { return sigma[i] < prior[i] / 2 && std::abs(change[i]) > 3 * sigma[i]; };
  FreeMask determined = 0;
  if (sigma[focal_length] < options.max_focal_sigma_share * map.camera.fx) determined |= bit(focal_length);
  if (sigma[radial_k1] < prior[radial_k1] / 3 || map.camera.model == CameraModel::fisheye)
    determined |= distortion_mask;
  if (is_clear(principal_x) || is_clear(principal_y)) determined |= principal_point_mask;
  if (is_clear(readout_time) && std::abs(map.readout) > options.min_readout &&
      std::abs(map.readout) < 1.2 * context.frames.frame_period()) {
    determined |= bit(readout_time);
  }
  if (sigma[pixel_aspect] < prior[pixel_aspect] / 2) determined |= bit(pixel_aspect);
  return determined & free;
}

/// Returns whether that moves any pixel noticeably.
bool reset_to_priors(const Context& context, Map& map, FreeMask mask) {
  const IntrinsicVector prior = prior_intrinsics(context, map), spread = prior_sigma(context);
  IntrinsicVector values = intrinsic_values(map.camera, map.readout);
  bool is_far = false;
  for (int i = 0; i < intrinsic_count; ++i) {
    if ((mask & bit(i)) == 0) continue;
    is_far = is_far || std::abs(values[i] - prior[i]) > 0.1 * spread[i];
    values[i] = prior[i];
  }
  map.camera = with_intrinsics(map.camera, values);
  map.readout = values[readout_time];
  return is_far;
}

CameraEstimate describe_camera(const Context& context, const Map& map, FreeMask estimated,
                               const IntrinsicVector& sigma) {
  CameraSetup as_given = context.setup;
  as_given.refine = false;
  const FreeMask unknown = unknown_intrinsics(as_given);
  const auto provenance = [&](int i) {
    if ((estimated & bit(i)) != 0) return Provenance::estimated;
    return (unknown & bit(i)) != 0 ? Provenance::assumed : Provenance::given;
  };
  const auto sigma_of = [&](int i) { return (estimated & bit(i)) != 0 ? sigma[i] : 0; };
  CameraEstimate estimate{map.camera,
                          provenance(focal_length),
                          provenance(radial_k1),
                          provenance(principal_x),
                          provenance(readout_time),
                          map.readout,
                          sigma_of(focal_length),
                          sigma_of(radial_k1),
                          std::max(sigma_of(principal_x), sigma_of(principal_y)),
                          sigma_of(readout_time)};
  if (estimate.distortion == Provenance::assumed) estimate.camera.model = CameraModel::pinhole;
  return estimate;
}

/// A zoom's focal lengths are measured as their common part: a shared focal length beside a fixed first one.
void describe_zoom(const Context& context, const Map& map, CameraEstimate& estimate) {
  std::vector<double> focals;
  focals.reserve(map.keyframes.size());
  for (int k = 0; k < std::ssize(map.keyframes); ++k) focals.push_back(map.camera_state(k).focal);
  estimate.camera = with_focal(estimate.camera, median(focals));
  CameraSetup fixed_lens = context.setup;
  fixed_lens.zoom = false;
  Map copy = map;
  const double sigma =
      adjust_all(
          context.with(fixed_lens), copy,
          {.iterations = 0, .intrinsics = bit(focal_length), .measure_intrinsics = true, .reweigh = false})
          .sigma[focal_length];
  const bool is_shown = sigma < context.options.calibration.max_focal_sigma_share * estimate.camera.fx;
  estimate.focal = is_shown ? Provenance::estimated : Provenance::assumed;
  estimate.focal_sigma = is_shown ? sigma : 0;
}

void log_adjustment(const Context& context, const Map& map, std::string_view kind) {
  context.log(
      "{} adjustment of {} keyframes and {} landmarks: noise {:.3f} px, focal length {:.1f} px, k1 {:.3f}, "
      "readout {:.1f} ms",
      kind, map.keyframes.size(), map.landmarks.size(), map.noise, map.camera.fx, map.camera.distortion[0],
      1000 * map.readout);
}

}  // namespace

Map new_map(const Context& context, bool translates) {
  Map map;
  map.translates = translates;
  map.tolerances = context.options.mapping.tolerances;
  map.camera = context.setup.camera;
  if (context.setup.fixed() != KnownIntrinsics::all && map.camera.model == CameraModel::pinhole) {
    map.camera.model = CameraModel::opencv;
  }
  map.readout = context.setup.readout_seconds.value_or(0);
  return map;
}

FreeMask intrinsics_while_mapping(const Context& context, const Map& map) {
  const bool is_young =
      map.translates && std::ssize(map.keyframes) < context.options.calibration.keyframes_to_choose_lens;
  return unknown_intrinsics(context.setup) & ~principal_point_mask & ~(is_young ? bit(readout_time) : 0);
}

bool is_due_for_adjustment(const Context& context, const Map& map) {
  const CalibrationOptions& options = context.options.calibration;
  const bool is_calibrating =
      context.setup.fixed() != KnownIntrinsics::all && map.keyframes.size() < options.calibrating_keyframes;
  return static_cast<double>(map.keyframes.size()) >=
         (is_calibrating ? options.calibrating_growth : context.options.mapping.growth_between_adjustments) *
                 map.keyframes_when_adjusted +
             1;
}

void adjust_grown_map(const Context& context, Map& map) {
  const CalibrationOptions& options = context.options.calibration;
  const FreeMask free = intrinsics_while_mapping(context, map);
  const bool was_small = map.keyframes_when_adjusted < options.keyframes_to_choose_lens;
  adjust_all(context, map,
             {.iterations = was_small ? 10 : 5,
              .min_loss_scale = 0.5 * map.pixel_unit(),
              .intrinsics = free,
              .single_precision = true});
  if (was_small && std::ssize(map.keyframes) >= options.keyframes_to_choose_lens)
    choose_lens_model(context, map, free);
  log_adjustment(context, map, "global");
}

CameraEstimate adjust_complete_map(const Context& context, Map& map) {
  const FreeMask unknown = unknown_intrinsics(context.setup);
  adjust_all(context, map,
             {.iterations = 6, .min_loss_scale = 0.5 * map.pixel_unit(), .intrinsics = unknown});
  choose_lens_model(context, map, unknown);
  const IntrinsicVector sigma =
      adjust_all(context, map, {.iterations = 6, .intrinsics = unknown, .measure_intrinsics = true}).sigma;
  const FreeMask estimated = determined_intrinsics(context, map, unknown, sigma);
  if (reset_to_priors(context, map, unknown & ~estimated)) {
    ++context.stats.calibration.resets_to_prior;
    context.log("the motion does not show all intrinsics, and those go back to their priors");
    adjust_all(context, map,
               {.iterations = 12, .min_loss_scale = 2 * map.pixel_unit(), .intrinsics = estimated});
  }
  adjust_all(context, map, {.iterations = 12, .tolerance = 1e-4, .intrinsics = estimated});
  log_adjustment(context, map, "final");
  CameraEstimate estimate = describe_camera(context, map, estimated, sigma);
  if (context.setup.zoom) describe_zoom(context, map, estimate);
  return estimate;
}

}  // namespace lktrack::slam
