#include "slam/verification/model_trials.hpp"

#include <algorithm>

#include "core/cpu_count.hpp"
#include "core/thread_pool.hpp"
#include "math/statistics.hpp"
#include "slam/verification/linear_model.hpp"

namespace lktrack::slam {
namespace {

constexpr Terms distortion_terms{bit(k1_term) | bit(k2_term)};
constexpr Terms centre_terms{bit(centre_x_term) | bit(centre_y_term)};
constexpr Terms focal_terms{bit(focal_term)};
constexpr Terms squeeze_terms{bit(aspect_term)};
constexpr Terms stretch_terms{bit(shared_terms) - bit(aspect_term)};
constexpr Terms zoom_terms{0, bit(zoom_term)};
constexpr Terms shift_terms{0, bit(shift_x_term) | bit(shift_y_term)};

/// The unknowns of the map itself: those that it estimated, or `with_assumed` all that the user left open.
Terms terms_of(const CameraSetup& setup, const CameraEstimate& calibration, bool with_assumed) {
  const auto if_free = [&](Provenance provenance, Terms terms) {
    return provenance == Provenance::estimated || (with_assumed && provenance == Provenance::assumed)
               ? terms
               : Terms{};
  };
  return if_free(calibration.focal, focal_terms) | if_free(calibration.distortion, distortion_terms) |
         if_free(calibration.principal_point, centre_terms) |
         if_free(calibration.readout, {bit(readout_term)}) | (setup.zoom ? zoom_terms : Terms{}) |
         (setup.estimates_aspect ? squeeze_terms : Terms{});
}

std::vector<double> own_values(const LinearModel& model, const LinearModel::Fit& fit, int term) {
  std::vector<double> values(model.keyframe_count());
  for (int k = 0; k < model.keyframe_count(); ++k) values[k] = fit.own(k, term);
  return values;
}

double variance_of(const std::vector<double>& values) {
  double sum = 0, squares = 0;
  for (const double value : values) {
    sum += value;
    squares += value * value;
  }
  const auto count = static_cast<double>(values.size());
  return std::max(squares / count - sum * sum / (count * count), 0.0);
}

/// The jackknife's variance is (n − 1)/n times the sum of the squared changes.
void measure_spread(const LinearModel& model, Terms terms, StretchTrials& trials) {
  constexpr double factor = (LinearModel::regions - 1.0) / LinearModel::regions;
  const LinearModel::Fit whole = model.fit(terms);
  const auto add = [](double& total, double change) {
    total = std::hypot(total, std::sqrt(factor) * change);
  };
  for (int region = 0; region < LinearModel::regions; ++region) {
    const Eigen::VectorXd step = model.fit_without_region(terms, region).step - whole.step;
    const PathChange change = model.path_change(step);
    add(trials.spread.degrees, change.degrees);
    add(trials.spread.share, change.share);
    add(trials.focal_spread, step[focal_term]);
    add(trials.k1_spread, step[k1_term]);
  }
}

StretchTrials try_on_stretch(const Context& context, const LinearModel& model,
                             const CameraEstimate& calibration) {
  const auto trial = [&](const LinearModel::Fit& richer, const LinearModel::Fit& plainer, double size) {
    return ModelTrial{1 - richer.variance / plainer.variance, size,
                      model.path_change(richer.step - plainer.step)};
  };
  const Terms open = terms_of(context.setup, calibration, true);
  const Terms all = open | focal_terms | distortion_terms | centre_terms;
  const LinearModel::Fit lens = model.fit(all), squeeze = model.fit(all | squeeze_terms),
                         stretch = model.fit(all | stretch_terms), zoom = model.fit(all | zoom_terms),
                         shift = model.fit(all | shift_terms);
  const std::vector<double> focals = own_values(model, zoom, zoom_term);
  StretchTrials trials;
  trials.lens = trial(lens, model.fit(open), lens.shared(focal_term));
  trials.squeeze = trial(squeeze, lens, squeeze.shared(aspect_term));
  trials.stretch = trial(stretch, squeeze, stretch.step.segment<3>(first_stretch_term).norm());
  trials.zoom = trial(zoom, lens, std::ranges::max(focals) - std::ranges::min(focals));
  trials.shift = trial(shift, lens,
                       std::sqrt(variance_of(own_values(model, shift, shift_x_term)) +
                                 variance_of(own_values(model, shift, shift_y_term))));
  measure_spread(model, terms_of(context.setup, calibration, false), trials);
  trials.path_length = model.path_length();
  if (calibration.focal == Provenance::given) return trials;
  Eigen::VectorXd doubt = model.focal_uncertainty(open);
  // The whole map knows the focal length better than a sample of one stretch does.
  if (calibration.focal == Provenance::estimated && doubt[focal_term] > 0) {
    doubt *= std::min(calibration.focal_sigma / calibration.camera.fx / doubt[focal_term], 1.0);
  }
  trials.focal_doubt = model.path_change(doubt);
  return trials;
}

void log_trials(const Context& context, const StretchTrials& trials) {
  if (!context.listener) return;
  std::string line;
  for (const auto& [name, trial] : {std::pair("lens", trials.lens),
                                    {"squeeze", trials.squeeze},
                                    {"stretch", trials.stretch},
                                    {"zoom", trials.zoom},
                                    {"shift", trials.shift}}) {
    line += fmt::format("{} {:.0f}% by {:.2f} ({:.2f}°, {:.2f}%), ", name, 100 * trial.gain, trial.size,
                        trial.path.degrees, 100 * trial.path.share);
  }
  context.log("frames {} to {}: richer models gain {}spread {:.2f}°, {:.2f}%; focal doubt {:.2f}°, {:.2f}%",
              context.frames.number(trials.first_frame), context.frames.number(trials.last_frame), line,
              trials.spread.degrees, 100 * trials.spread.share, trials.focal_doubt.degrees,
              100 * trials.focal_doubt.share);
}

}  // namespace

std::vector<StretchTrials> try_richer_models(const Context& context, const Map& map,
                                             const CameraEstimate& calibration) {
  const std::vector<int> order = map.keyframes_in_time_order();
  const int keyframes = static_cast<int>(order.size());
  const int count = (keyframes - 1) / context.options.verification.trial_keyframes + 1;
  std::vector<std::optional<StretchTrials>> results(count);
  ThreadPool::shared().for_each_range(count, 1, usable_cores(), [&](int i, int /*end*/) {
    const std::vector<int> stretch(order.begin() + i * keyframes / count,
                                   order.begin() + (i + 1) * keyframes / count);
    const LinearModel model(context, map, stretch);
    if (!model.has_enough_observations()) return;
    StretchTrials& trials = results[i].emplace(try_on_stretch(context, model, calibration));
    trials.first_frame = map.keyframes[stretch.front()].frame;
    trials.last_frame = map.keyframes[stretch.back()].frame;
  });
  std::vector<StretchTrials> all;
  for (const std::optional<StretchTrials>& trials : results) {
    if (trials) log_trials(context, all.emplace_back(*trials));
  }
  return all;
}

void widen_sigmas(const VerificationOptions& options, const std::vector<StretchTrials>& trials,
                  CameraEstimate& calibration) {
  // Stretches are all but independent, so their information adds up.
  const auto combined = [&](double StretchTrials::*spread) {
    double information = 0;
    for (const StretchTrials& each : trials) information += each.*spread > 0 ? std::pow(each.*spread, -2) : 0;
    return information > 0 ? 1 / std::sqrt(information) : 0;
  };
  calibration.focal_sigma =
      std::max(calibration.focal_sigma, calibration.camera.fx * combined(&StretchTrials::focal_spread));
  if (calibration.focal == Provenance::estimated) {
    calibration.focal_sigma =
        std::hypot(calibration.focal_sigma, options.lens_model_sigma_share * calibration.camera.fx);
  }
  calibration.k1_sigma = std::max(calibration.k1_sigma, combined(&StretchTrials::k1_spread));
}

}  // namespace lktrack::slam
